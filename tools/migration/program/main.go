// Command program deploys the stack `dev` of the project in the current folder, with the official
// Go SDK. It is an inline program, because Go's language host comes only with Pulumi's installer.
//
// tests/e2e/fixtures/migration/main.rs is the same program in Rust.
package main

import (
	"context"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"pulumi-rust/tools/migration/shop"
)

func main() {
	ctx := context.Background()
	workspace, err := auto.NewLocalWorkspace(ctx, auto.WorkDir("."), auto.Program(program))
	check(err)
	stack := must(auto.SelectStack(ctx, "dev", workspace))
	must(stack.Up(ctx))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type component struct{ pulumi.ResourceState }

func newSite(ctx *pulumi.Context, name, title string, opts ...pulumi.ResourceOption) pulumi.StringOutput {
	site := &component{}
	check(ctx.RegisterComponentResource("app:index:Site", name, site, opts...))
	bucket := must(shop.NewBucket(ctx, name+"-files", &shop.BucketArgs{
		Expiry: shop.RuleArgs{Prefix: pulumi.String("tmp/")},
		Rules:  shop.RuleArray{shop.RuleArgs{Prefix: pulumi.String("logs/")}},
		Tags:   pulumi.StringMap{"title": pulumi.String(title)},
	}, pulumi.Parent(site)))
	must(shop.NewFile(ctx, name+"-index", &shop.FileArgs{
		Bucket: bucket.ID(),
		Source: pulumi.NewFileAsset("www/index.html"),
	}, pulumi.Parent(bucket)))
	check(ctx.RegisterResourceOutputs(site, pulumi.Map{"url": bucket.Endpoint}))
	return bucket.Endpoint
}

func program(ctx *pulumi.Context) error {
	password := config.RequireSecret(ctx, "password")
	south := must(shop.NewProvider(ctx, "south", &shop.ProviderArgs{
		Region: pulumi.String("south"),
		Token:  password,
	}))

	// What the TypeScript and Python SDKs send for `retries: 5`.
	textual := &shop.Provider{}
	check(ctx.RegisterResource("pulumi:providers:shop", "textual", pulumi.Map{
		"region":  pulumi.String("north"),
		"retries": pulumi.String("5"),
	}, textual, pulumi.Version("2.1.0")))
	must(shop.NewBucket(ctx, "backups", &shop.BucketArgs{Tier: shop.TierCold}, pulumi.Provider(textual)))

	platform := &component{}
	check(ctx.RegisterComponentResource("app:index:Platform", "platform", platform, pulumi.Providers(south)))
	url := newSite(ctx, "www", "Größe 大", pulumi.Parent(platform))
	database := must(shop.NewDatabase(ctx, "orders", &shop.DatabaseArgs{Password: password},
		pulumi.Parent(platform), pulumi.Protect(true),
		pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String("db"), NoParent: pulumi.Bool(true)}})))
	check(ctx.RegisterResourceOutputs(platform, pulumi.Map{}))

	must(shop.NewWorker(ctx, "mailer", &shop.WorkerArgs{
		Code: pulumi.NewAssetArchive(map[string]any{
			"main.js": pulumi.NewStringAsset("send()"),
			"www":     pulumi.NewFileArchive("www"),
		}),
		Policy: pulumi.JSONMarshal(map[string]any{"version": 1, "allow": []any{url}}),
		Environment: pulumi.StringMap{
			"DATABASE": pulumi.Sprintf("postgres://admin:%s@%s", password, database.Host),
			"MODE":     pulumi.String("live"),
		},
	}, pulumi.DependsOn([]pulumi.Resource{platform})))
	must(shop.NewDatabase(ctx, "old-name", &shop.DatabaseArgs{Password: pulumi.String("plain")}))

	ctx.Export("url", url)
	ctx.Export("password", database.Password)
	return nil
}
