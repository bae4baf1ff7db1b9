// Command google drives the Compute stand-in with Google's own client, and fails at the first
// answer that the client, or its documentation, does not expect.
//
// Usage: google URL, with the refresh token in REFRESH_TOKEN.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"reflect"

	"golang.org/x/oauth2"
	compute "google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
)

const (
	project = "go-client"
	region  = "us-central1"
	zone    = "us-central1-a"
)

type client struct{ *compute.Service }

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: google URL")
	}
	ctx, url := context.Background(), os.Args[1]
	config := oauth2.Config{Endpoint: oauth2.Endpoint{TokenURL: url + "/token"}}
	// With a client of its own, the library looks for no other credentials.
	signed := config.Client(ctx, &oauth2.Token{RefreshToken: os.Getenv("REFRESH_TOKEN")})
	c := client{must(compute.NewService(ctx, option.WithHTTPClient(signed), option.WithEndpoint(url+"/compute/v1/")))}

	c.reservations(ctx)
	c.nodeTemplate()
	c.group()
	fmt.Println("ok")
}

func (c client) reservations(ctx context.Context) {
	insert := func(name string) *compute.ReservationsInsertCall {
		return c.Reservations.Insert(project, zone, &compute.Reservation{
			Name: name,
			SpecificReservation: &compute.AllocationSpecificSKUReservation{
				Count:              2,
				InstanceProperties: &compute.AllocationSpecificSKUAllocationReservedInstanceProperties{MachineType: "n2-standard-2"},
			},
		})
	}
	const id = "8f14e45f-ceea-467f-a0e6-5c1f0a2b7d11"
	first := c.wait(insert("a").RequestId(id).Do())
	expect("the operation of a repeated request", c.wait(insert("a").RequestId(id).Do()).Name, first.Name)
	expect("the operation's request", first.ClientOperationId, id)
	expect("a second insert", refusal(insert("a").Do()), "409 alreadyExists")
	c.wait(insert("b").Do())
	c.wait(insert("c").Do())

	c.wait(c.Reservations.Resize(project, zone, "a", &compute.ReservationsResizeRequest{SpecificSkuCount: 5}).Do())
	resized := must(c.Reservations.Get(project, zone, "a").Do())
	expect("the count", resized.SpecificReservation.Count, int64(5))
	expect("the id", resized.Id, first.TargetId)

	var pages [][]string
	check(c.Reservations.List(project, zone).MaxResults(2).Pages(ctx, func(page *compute.ReservationList) error {
		var names []string
		for _, item := range page.Items {
			names = append(names, item.Name)
		}
		pages = append(pages, names)
		return nil
	}))
	expect("the pages", pages, [][]string{{"a", "b"}, {"c"}})
	for _, name := range []string{"a", "b", "c"} {
		c.wait(c.Reservations.Delete(project, zone, name).Do())
	}
	expect("a deleted reservation", refusal(c.Reservations.Get(project, zone, "a").Do()), "404 notFound")
}

func (c client) nodeTemplate() {
	hosts := &compute.NodeTemplate{Name: "hosts", NodeType: "n2-node-80-640"}
	// The test makes the first of these operations fail.
	failed := must(c.NodeTemplates.Insert(project, region, hosts).Do())
	failed = must(c.RegionOperations.Wait(project, region, failed.Name).Do())
	expect("the error", failed.Error.Errors[0].Code, "ZONE_RESOURCE_POOL_EXHAUSTED")
	c.wait(c.NodeTemplates.Insert(project, region, hosts).Do())
	expect("the status", must(c.NodeTemplates.Get(project, region, "hosts").Do()).Status, "READY")
	c.wait(c.NodeTemplates.Delete(project, region, "hosts").Do())
}

func (c client) group() {
	template := &compute.InstanceTemplate{Name: "web", Properties: &compute.InstanceProperties{
		MachineType:       "n2-standard-2",
		Disks:             []*compute.AttachedDisk{{Boot: true}},
		NetworkInterfaces: []*compute.NetworkInterface{{Network: "global/networks/net"}},
	}}
	expect("a missing network", refusal(c.InstanceTemplates.Insert(project, template).Do()), "404 notFound")
	c.wait(c.Networks.Insert(project, &compute.Network{Name: "net", AutoCreateSubnetworks: true}).Do())
	made := c.wait(c.InstanceTemplates.Insert(project, template).Do())
	health := c.wait(c.HealthChecks.Insert(project, &compute.HealthCheck{
		Name: "web", Type: "HTTP", HttpHealthCheck: &compute.HTTPHealthCheck{Port: 8080},
	}).Do())

	groups := c.RegionInstanceGroupManagers
	c.wait(groups.Insert(project, region, &compute.InstanceGroupManager{
		Name: "web", TargetSize: 3, InstanceTemplate: made.TargetLink,
		AutoHealingPolicies: []*compute.InstanceGroupManagerAutoHealingPolicy{{HealthCheck: health.TargetLink}},
	}).Do())
	expect("a check in use", refusal(c.HealthChecks.Delete(project, "web").Do()), "400 resourceInUseByAnotherResource")

	patch := &compute.InstanceGroupManager{
		Fingerprint: must(groups.Get(project, region, "web").Do()).Fingerprint,
		NullFields:  []string{"AutoHealingPolicies"},
	}
	c.wait(groups.Patch(project, region, "web", patch).Do())
	expect("a stale fingerprint", refusal(groups.Patch(project, region, "web", patch).Do()), "412 conditionNotMet")
	c.wait(groups.Resize(project, region, "web", 6).Do())
	ports := []*compute.NamedPort{{Name: "http", Port: 80}}
	c.wait(c.RegionInstanceGroups.SetNamedPorts(project, region, "web", &compute.RegionInstanceGroupsSetNamedPortsRequest{NamedPorts: ports}).Do())
	group := must(groups.Get(project, region, "web").Do())
	expect("the group", []any{group.TargetSize, len(group.AutoHealingPolicies), group.NamedPorts}, []any{int64(6), 0, ports})

	c.wait(c.HealthChecks.Delete(project, "web").Do())
	c.wait(groups.Delete(project, region, "web").Do())
	c.wait(c.InstanceTemplates.Delete(project, "web").Do())
	c.wait(c.Networks.Delete(project, "net").Do())
}

// wait waits until an operation has succeeded.
func (c client) wait(operation *compute.Operation, err error) *compute.Operation {
	check(err)
	for operation.Status != "DONE" {
		switch {
		case operation.Zone != "":
			operation = must(c.ZoneOperations.Wait(project, zone, operation.Name).Do())
		case operation.Region != "":
			operation = must(c.RegionOperations.Wait(project, region, operation.Name).Do())
		default:
			operation = must(c.GlobalOperations.Wait(project, operation.Name).Do())
		}
	}
	expect(operation.Name+" failed", operation.Error != nil, false)
	return operation
}

// refusal gives the status and the reason of a call that Compute should refuse.
func refusal[T any](_ T, err error) string {
	var refused *googleapi.Error
	if !errors.As(err, &refused) || refused.Code < http.StatusBadRequest || len(refused.Errors) == 0 {
		return fmt.Sprint("no refusal: ", err)
	}
	return fmt.Sprint(refused.Code, " ", refused.Errors[0].Reason)
}

func expect(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		log.Fatalf("%s: got %v, want %v", what, got, want)
	}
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
