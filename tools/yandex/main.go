// Command yandex is what the tests need of Yandex Cloud's own Go modules.
//
//	yandex descriptors             writes the API's descriptors to standard output
//	yandex drive ENDPOINT FOLDER   takes a stand-in through a life cycle with the vendor's SDK
//
// drive reads a service account's key from standard input.
package main

import (
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "descriptors":
		descriptors()
	case len(args) == 3 && args[0] == "drive":
		drive(args[1], args[2])
	default:
		log.Fatal("usage: yandex descriptors | yandex drive ENDPOINT FOLDER")
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
