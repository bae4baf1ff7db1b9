// Command scale is the program of bench/rust/scale.rs.
package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type thing struct{ pulumi.CustomResourceState }

type group struct{ pulumi.ResourceState }

func main() {
	pulumi.Run(program)
}

func program(ctx *pulumi.Context) error {
	size, err := strconv.Atoi(os.Getenv("SCALE_SIZE"))
	add := func(name string, inputs pulumi.Map, options ...pulumi.ResourceOption) *thing {
		var made thing
		if err == nil {
			err = ctx.RegisterResource("scale:index:Thing", name, inputs, &made, options...)
		}
		return &made
	}
	root := add("root", pulumi.Map{"p0": pulumi.String("root")})
	switch os.Getenv("SCALE_CASE") {
	case "wide":
		for n := range size {
			inputs := pulumi.Map{"p0": root.ID()}
			for _, key := range []string{"p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9"} {
				inputs[key] = pulumi.String(fmt.Sprintf("value-%d", n))
			}
			add(fmt.Sprintf("thing-%d", n), inputs)
		}
	case "chain":
		count := root.ID().ApplyT(func(pulumi.ID) int { return 0 })
		for range size {
			count = count.ApplyT(func(count int) int { return count + 1 })
		}
		add("end", pulumi.Map{"p0": count})
	case "fan":
		var parent group
		if err := ctx.RegisterComponentResource("scale:index:Group", "group", &parent); err != nil {
			return err
		}
		for n := range size {
			add(fmt.Sprintf("child-%d", n), nil, pulumi.Parent(&parent))
		}
		for n := range size {
			add(fmt.Sprintf("user-%d", n), nil, pulumi.DependsOn([]pulumi.Resource{&parent}))
		}
	case "large":
		add("large", pulumi.Map{"p0": pulumi.String(strings.Repeat("x", size))})
	}
	return err
}
