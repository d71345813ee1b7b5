// Package sql tests database connectors on SQLite, PostgreSQL and MariaDB.
package sql
