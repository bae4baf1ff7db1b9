// Command linode takes Linode's own client through all that our stand-in serves, and prints what
// it saw as JSON. Its arguments are the stand-in's address and token.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/linode/linodego"
)

const (
	region  = "us-east"
	seconds = 60
)

type tour struct {
	ctx    context.Context
	client *linodego.Client
	seen   map[string]any
}

func main() {
	log.SetFlags(log.Lshortfile)
	if len(os.Args) != 3 {
		log.Fatal("usage: linode URL TOKEN")
	}
	t := tour{context.Background(), connect(os.Args[1], os.Args[2]), map[string]any{}}
	t.seen["wrongToken"] = refusal(connect(os.Args[1], "wrong").ListInstances(t.ctx, nil))
	t.catalog()
	groups := t.groups()
	t.instances(groups[0].ID)
	for _, group := range groups {
		check(t.client.DeletePlacementGroup(t.ctx, group.ID))
	}
	check(json.NewEncoder(os.Stdout).Encode(t.seen))
}

func connect(url, token string) *linodego.Client {
	client := linodego.NewClient(&http.Client{Transport: &http.Transport{}})
	return client.SetBaseURL(url).SetToken(token).
		SetPollDelay(40 * time.Millisecond).SetRetryWaitTime(40 * time.Millisecond)
}

func (t tour) catalog() {
	t.seen["regions"] = len(must(t.client.ListRegions(t.ctx, nil)))
	must(t.client.GetRegion(t.ctx, region))
	must(t.client.ListTypes(t.ctx, nil))
	t.seen["memoryOfType"] = must(t.client.GetType(t.ctx, "g6-standard-1")).Memory
	t.seen["missingType"] = refusal(t.client.GetType(t.ctx, "none"))
}

func (t tour) groups() []linodego.PlacementGroup {
	for i := range 30 {
		must(t.client.CreatePlacementGroup(t.ctx, linodego.PlacementGroupCreateOptions{
			Label:                fmt.Sprint("group-", i),
			Region:               region,
			PlacementGroupType:   linodego.PlacementGroupTypeAntiAffinityLocal,
			PlacementGroupPolicy: linodego.PlacementGroupPolicyFlexible,
		}))
	}
	paged := &linodego.ListOptions{PageSize: 25}
	groups := must(t.client.ListPlacementGroups(t.ctx, paged))
	t.seen["groupsListed"], t.seen["pages"] = len(groups), paged.Pages

	var labels []string
	filter := &linodego.ListOptions{Filter: `{"label": "group-7"}`}
	for _, group := range must(t.client.ListPlacementGroups(t.ctx, filter)) {
		labels = append(labels, group.Label)
	}
	t.seen["filtered"] = labels

	rename := linodego.PlacementGroupUpdateOptions{Label: "apart"}
	t.seen["renamed"] = must(t.client.UpdatePlacementGroup(t.ctx, groups[0].ID, rename)).Label
	return groups
}

func (t tour) instances(group int) {
	ctx, client := t.ctx, t.client
	options := linodego.InstanceCreateOptions{
		Label:          "web",
		Region:         region,
		Type:           "g6-nanode-1",
		Image:          "linode/debian12",
		RootPass:       "correct-horse-battery",
		PlacementGroup: &linodego.InstanceCreatePlacementGroupOptions{ID: group},
	}
	web := must(client.CreateInstance(ctx, options))
	t.seen["statusAtFirst"], t.seen["groupOfInstance"] = web.Status, web.PlacementGroup.Label
	t.seen["takenLabel"] = refusal(client.CreateInstance(ctx, options))
	must(client.WaitForInstanceStatus(ctx, web.ID, linodego.InstanceRunning, seconds))

	empty := linodego.InstanceCreateOptions{Region: region, Type: "g6-nanode-1"}
	spare := must(client.CreateInstance(ctx, empty))
	t.assignments(group, spare.ID)

	tags := linodego.InstanceUpdateOptions{Tags: &[]string{"b", "a"}}
	t.seen["tags"] = must(client.UpdateInstance(ctx, web.ID, tags)).Tags
	password := linodego.InstancePasswordResetOptions{RootPass: "another-horse-battery"}
	t.seen["passwordWhileOn"] = fmt.Sprint(client.ResetInstancePassword(ctx, web.ID, password))
	t.seen["disks"] = len(must(client.ListInstanceDisks(ctx, web.ID, nil)))
	shutdown := must(client.NewEventPoller(ctx, web.ID, linodego.EntityLinode, linodego.ActionLinodeShutdown))
	check(client.ShutdownInstance(ctx, web.ID))
	t.seen["event"] = must(shutdown.WaitForLatestUnknownEvent(ctx)).Action
	check(client.WaitForResourceFree(ctx, linodego.EntityLinode, web.ID, seconds))
	// Each of these finds the instance busy with the last, which the client waits out.
	check(client.ResetInstancePassword(ctx, web.ID, password))
	check(client.ResizeInstance(ctx, web.ID, linodego.InstanceResizeOptions{Type: "g6-standard-2"}))
	check(client.MigrateInstance(ctx, web.ID, linodego.InstanceMigrateOptions{Region: "us-sea"}))
	check(client.BootInstance(ctx, web.ID, 0))
	web = must(client.WaitForInstanceStatus(ctx, web.ID, linodego.InstanceRunning, seconds))
	t.seen["atLast"] = fmt.Sprintf("%s in %s, %d MB", web.Type, web.Region, web.Specs.Memory)

	check(client.DeleteInstance(ctx, web.ID))
	check(client.DeleteInstance(ctx, spare.ID))
	for len(must(client.ListInstances(ctx, nil))) > 0 {
		time.Sleep(client.GetPollDelay())
	}
}

func (t tour) assignments(group, linode int) {
	ctx, client := t.ctx, t.client
	assign := linodego.PlacementGroupAssignOptions{Linodes: []int{linode}, CompliantOnly: new(true)}
	t.seen["compliantOnly"] = refusal(client.AssignPlacementGroupLinodes(ctx, group, assign))
	assign.CompliantOnly = nil
	assigned := must(client.AssignPlacementGroupLinodes(ctx, group, assign))
	t.seen["members"], t.seen["isCompliant"] = len(assigned.Members), assigned.IsCompliant
	t.seen["deleteWithMembers"] = fmt.Sprint(client.DeletePlacementGroup(ctx, group))

	unassign := linodego.PlacementGroupUnAssignOptions{Linodes: []int{linode}}
	must(client.UnassignPlacementGroupLinodes(ctx, group, unassign))
	t.seen["membersLeft"] = len(must(client.GetPlacementGroup(ctx, group)).Members)
}

func refusal[T any](_ T, err error) string {
	return fmt.Sprint(err)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
