// Package payload holds the bulk of the service, which an edit to main.go links again but does not compile.
package payload

import _ "embed"

//go:embed payload.bin
var Bytes string
