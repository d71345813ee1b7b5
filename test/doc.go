// Package test checks the built binaries from outside: with the official
// TypeScript clients and the Inspector, with bad input, and with signals.
//
// The conformance suite needs a hook into the server, so it runs in package serve.
package test
