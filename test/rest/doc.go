// Package rest tests imported REST connectors: against real descriptions, a real Gitea, and the built binary.
package rest
