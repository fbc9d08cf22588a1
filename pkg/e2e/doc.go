// Package e2e holds the tests that run the real binaries, and exports nothing.
package e2e
