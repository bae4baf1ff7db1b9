// Command pulumi-resource-kubernetes serves Pulumi's Kubernetes provider.
//
// The provider's module lacks the files that its own main package embeds, so this one reads
// the schema from kubernetes-schema.json beside the executable.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
)

// The pinned commit has no tag. This is the release that followed it, a day later.
const version = "4.25.0"

func main() {
	self, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	schema, err := os.ReadFile(filepath.Join(filepath.Dir(self), "kubernetes-schema.json"))
	if err != nil {
		log.Fatal(err)
	}
	provider.Serve("kubernetes", version, schema, nil)
}
