// Package inline previews a program through the Automation API.
package inline

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Preview previews the stack "dev". The benchmark reads the line that it prints.
func Preview(program pulumi.RunFunc) {
	if err := preview(context.Background(), program); err != nil {
		log.Fatal(err)
	}
}

func preview(ctx context.Context, program pulumi.RunFunc) error {
	start := time.Now()
	workspace, err := auto.NewLocalWorkspace(ctx, auto.WorkDir("."), auto.Program(program))
	if err != nil {
		return err
	}
	stack, err := auto.SelectStack(ctx, "dev", workspace)
	if err != nil {
		return err
	}
	setup := time.Since(start)

	result, err := stack.Preview(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"setupSeconds":  setup.Seconds(),
		"changeSummary": result.ChangeSummary,
	})
}
