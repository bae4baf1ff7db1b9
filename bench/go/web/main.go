// Command web previews its program inline.
package main

import "pulumi-rust/bench/inline"

func main() {
	inline.Preview(program)
}
