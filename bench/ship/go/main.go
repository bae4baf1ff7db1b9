package main

import (
	"fmt"

	"api/payload"
)

func main() {
	fmt.Println("edition :", payload.Bytes)
}
