package main

import (
	"fmt"
	"time"

	"github.com/yandex-cloud/go-genproto/yandex/cloud/access"
	"github.com/yandex-cloud/go-genproto/yandex/cloud/iam/v1"
	"github.com/yandex-cloud/go-genproto/yandex/cloud/k8s/v1"
	"github.com/yandex-cloud/go-genproto/yandex/cloud/kms/v1"
	"github.com/yandex-cloud/go-genproto/yandex/cloud/resourcemanager/v1"
	"github.com/yandex-cloud/go-genproto/yandex/cloud/vpc/v1"
	iamsdk "github.com/yandex-cloud/go-sdk/v2/services/iam/v1"
	"google.golang.org/genproto/googleapis/type/timeofday"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
)

// drive makes one of everything, changes it and deletes it. It panics at the first surprise.
func drive(address, folder string) {
	connect(address)
	withAccount(folder, func(account string) {
		withKey(folder, func(key string) {
			withNetwork(folder, func(network *vpc.Network, subnets []*vpc.Subnet, group string) {
				withCluster(network, subnets, group, account, key, func(cluster string) {
					nodeGroup(cluster, subnets[0])
				})
			})
		})
	})
}

func mask(paths ...string) *fieldmaskpb.FieldMask { return &fieldmaskpb.FieldMask{Paths: paths} }

func withAccount(folder string, use func(id string)) {
	accounts := iamsdk.NewServiceAccountClient(sdk)
	request := &iam.CreateServiceAccountRequest{FolderId: folder, Name: "robot"}
	started := must(accounts.Create(ctx, request))
	id := must(started.WaitInterval(ctx, often)).Id
	equal(started.Metadata().ServiceAccountId, id)
	equal(code(accounts.Create(ctx, request)), codes.AlreadyExists)
	update := &iam.UpdateServiceAccountRequest{ServiceAccountId: id, UpdateMask: mask("name"), Name: "droid"}
	equal(must(must(accounts.Update(ctx, update)).WaitInterval(ctx, often)).Name, "droid")

	folders := resourcemanager.NewFolderServiceClient(service("resourcemanager.v1.FolderService"))
	granted := wait[*access.UpdateAccessBindingsMetadata, *access.AccessBindingsOperationResult](
		folders.UpdateAccessBindings(ctx, &access.UpdateAccessBindingsRequest{
			ResourceId: folder,
			AccessBindingDeltas: []*access.AccessBindingDelta{{
				Action: access.AccessBindingAction_ADD,
				AccessBinding: &access.AccessBinding{
					RoleId:  "editor",
					Subject: &access.Subject{Id: id, Type: "serviceAccount"},
				},
			}},
		}))
	equal(len(granted.EffectiveDeltas), 1)
	listed := must(folders.ListAccessBindings(ctx, &access.ListAccessBindingsRequest{ResourceId: folder}))
	equal(listed.AccessBindings[0].Subject.Id, id)

	use(id)
	must(must(accounts.Delete(ctx, &iam.DeleteServiceAccountRequest{ServiceAccountId: id})).WaitInterval(ctx, often))
	equal(code(accounts.Get(ctx, &iam.GetServiceAccountRequest{ServiceAccountId: id})), codes.NotFound)
}

func withKey(folder string, use func(id string)) {
	keys := kms.NewSymmetricKeyServiceClient(service("kms.v1.SymmetricKeyService"))
	request := &kms.CreateSymmetricKeyRequest{FolderId: folder, DefaultAlgorithm: kms.SymmetricAlgorithm_AES_256}
	// The test makes the first of these operations fail.
	equal(code(outcome[*kms.CreateSymmetricKeyMetadata, *kms.SymmetricKey](keys.Create(ctx, request))), codes.Internal)
	keyed := metadata.AppendToOutgoingContext(ctx, "idempotency-key", "5b0c3f0e-9d1a-4c57-8f3b-2a6e7c1d4f90")
	id := wait[*kms.CreateSymmetricKeyMetadata, *kms.SymmetricKey](keys.Create(keyed, request)).Id
	equal(wait[*kms.CreateSymmetricKeyMetadata, *kms.SymmetricKey](keys.Create(keyed, request)).Id, id)
	wait[*kms.UpdateSymmetricKeyMetadata, *kms.SymmetricKey](keys.Update(ctx, &kms.UpdateSymmetricKeyRequest{
		KeyId: id, UpdateMask: mask("rotation_period"), RotationPeriod: durationpb.New(48 * time.Hour),
	}))
	equal(must(keys.Get(ctx, &kms.GetSymmetricKeyRequest{KeyId: id})).RotationPeriod.AsDuration(), 48*time.Hour)

	use(id)
	wait[*kms.DeleteSymmetricKeyMetadata, *kms.SymmetricKey](keys.Delete(ctx, &kms.DeleteSymmetricKeyRequest{KeyId: id}))
}

func withNetwork(folder string, use func(*vpc.Network, []*vpc.Subnet, string)) {
	networks := vpc.NewNetworkServiceClient(service("vpc.v1.NetworkService"))
	network := wait[*vpc.CreateNetworkMetadata, *vpc.Network](
		networks.Create(ctx, &vpc.CreateNetworkRequest{FolderId: folder, Name: "main"}))
	network = wait[*vpc.UpdateNetworkMetadata, *vpc.Network](networks.Update(ctx, &vpc.UpdateNetworkRequest{
		NetworkId: network.Id, UpdateMask: mask("description"), Description: "new", Name: "not-in-the-mask",
	}))
	equal(network.Name+" "+network.Description, "main new")

	subnets := vpc.NewSubnetServiceClient(service("vpc.v1.SubnetService"))
	for at, zone := range []string{"ru-central1-a", "ru-central1-b", "ru-central1-d"} {
		request := &vpc.CreateSubnetRequest{
			FolderId: folder, NetworkId: network.Id, ZoneId: zone,
			V4CidrBlocks: []string{fmt.Sprintf("10.%d.0.0/16", at)},
		}
		wait[*vpc.CreateSubnetMetadata, *vpc.Subnet](subnets.Create(ctx, request))
		equal(code(subnets.Create(ctx, request)), codes.InvalidArgument)
	}
	first := must(networks.ListSubnets(ctx, &vpc.ListNetworkSubnetsRequest{NetworkId: network.Id}))
	last := must(networks.ListSubnets(ctx, &vpc.ListNetworkSubnetsRequest{NetworkId: network.Id, PageToken: first.NextPageToken}))
	all := append(first.Subnets, last.Subnets...)
	equal(len(all), 3)
	equal(last.NextPageToken, "")

	groups := vpc.NewSecurityGroupServiceClient(service("vpc.v1.SecurityGroupService"))
	group := wait[*vpc.CreateSecurityGroupMetadata, *vpc.SecurityGroup](groups.Create(ctx, &vpc.CreateSecurityGroupRequest{
		FolderId: folder, NetworkId: network.Id,
		RuleSpecs: []*vpc.SecurityGroupRuleSpec{{
			Direction: vpc.SecurityGroupRule_INGRESS,
			Protocol:  &vpc.SecurityGroupRuleSpec_ProtocolName{ProtocolName: "TCP"},
			Target:    &vpc.SecurityGroupRuleSpec_PredefinedTarget{PredefinedTarget: "self_security_group"},
		}},
	}))
	equal(group.Rules[0].ProtocolNumber, 6)

	use(network, all, group.Id)
	deletion := &vpc.DeleteNetworkRequest{NetworkId: network.Id}
	equal(code(networks.Delete(ctx, deletion)), codes.FailedPrecondition)
	wait[*vpc.DeleteSecurityGroupMetadata, *emptypb.Empty](
		groups.Delete(ctx, &vpc.DeleteSecurityGroupRequest{SecurityGroupId: group.Id}))
	for _, subnet := range all {
		wait[*vpc.DeleteSubnetMetadata, *emptypb.Empty](subnets.Delete(ctx, &vpc.DeleteSubnetRequest{SubnetId: subnet.Id}))
	}
	wait[*vpc.DeleteNetworkMetadata, *emptypb.Empty](networks.Delete(ctx, deletion))
}

func withCluster(network *vpc.Network, subnets []*vpc.Subnet, group, account, key string, use func(id string)) {
	clusters := k8s.NewClusterServiceClient(service("k8s.v1.ClusterService"))
	regional := &k8s.RegionalMasterSpec{RegionId: "ru-central1", ExternalV4AddressSpec: &k8s.ExternalAddressSpec{}}
	for _, subnet := range subnets {
		regional.Locations = append(regional.Locations, &k8s.MasterLocation{
			ZoneId: subnet.ZoneId, InternalV4AddressSpec: &k8s.InternalAddressSpec{SubnetId: subnet.Id},
		})
	}
	daily := &k8s.DailyMaintenanceWindow{StartTime: &timeofday.TimeOfDay{Hours: 15}, Duration: durationpb.New(3 * time.Hour)}
	id := wait[*k8s.CreateClusterMetadata, *k8s.Cluster](clusters.Create(ctx, &k8s.CreateClusterRequest{
		FolderId: network.FolderId, NetworkId: network.Id, ServiceAccountId: account, NodeServiceAccountId: account,
		KmsProvider: &k8s.KMSProvider{KeyId: key},
		MasterSpec: &k8s.MasterSpec{
			Version:          "1.31",
			SecurityGroupIds: []string{group},
			MasterType:       &k8s.MasterSpec_RegionalMasterSpec{RegionalMasterSpec: regional},
			MaintenancePolicy: &k8s.MasterMaintenancePolicy{MaintenanceWindow: &k8s.MaintenanceWindow{
				Policy: &k8s.MaintenanceWindow_DailyMaintenanceWindow{DailyMaintenanceWindow: daily},
			}},
		},
	})).Id
	wait[*k8s.UpdateClusterMetadata, *k8s.Cluster](clusters.Update(ctx, &k8s.UpdateClusterRequest{
		ClusterId: id, UpdateMask: mask("master_spec.version.version"),
		MasterSpec: &k8s.MasterUpdateSpec{
			Version: &k8s.UpdateVersionSpec{Specifier: &k8s.UpdateVersionSpec_Version{Version: "1.32"}},
		},
	}))
	cluster := must(clusters.Get(ctx, &k8s.GetClusterRequest{ClusterId: id}))
	equal(cluster.Status, k8s.Cluster_RUNNING)
	equal(cluster.Master.VersionInfo.CurrentVersion, "1.32")
	equal(len(cluster.Master.Locations), 3)
	equal(cluster.Master.MaintenancePolicy.MaintenanceWindow.GetDailyMaintenanceWindow().StartTime.Hours, 15)

	use(id)
	wait[*k8s.DeleteClusterMetadata, *emptypb.Empty](clusters.Delete(ctx, &k8s.DeleteClusterRequest{ClusterId: id}))
}

func nodeGroup(cluster string, subnet *vpc.Subnet) {
	groups := k8s.NewNodeGroupServiceClient(service("k8s.v1.NodeGroupService"))
	fixed := func(size int64) *k8s.ScalePolicy {
		return &k8s.ScalePolicy{ScaleType: &k8s.ScalePolicy_FixedScale_{FixedScale: &k8s.ScalePolicy_FixedScale{Size: size}}}
	}
	id := wait[*k8s.CreateNodeGroupMetadata, *k8s.NodeGroup](groups.Create(ctx, &k8s.CreateNodeGroupRequest{
		ClusterId: cluster, ScalePolicy: fixed(1),
		NodeTemplate:     &k8s.NodeTemplate{NetworkInterfaceSpecs: []*k8s.NetworkInterfaceSpec{{SubnetIds: []string{subnet.Id}}}},
		AllocationPolicy: &k8s.NodeGroupAllocationPolicy{Locations: []*k8s.NodeGroupLocation{{ZoneId: subnet.ZoneId}}},
	})).Id
	group := wait[*k8s.UpdateNodeGroupMetadata, *k8s.NodeGroup](groups.Update(ctx, &k8s.UpdateNodeGroupRequest{
		NodeGroupId: id, UpdateMask: mask("scale_policy.fixed_scale.size"), ScalePolicy: fixed(3),
	}))
	equal(group.ScalePolicy.GetFixedScale().Size, 3)
	wait[*k8s.DeleteNodeGroupMetadata, *emptypb.Empty](groups.Delete(ctx, &k8s.DeleteNodeGroupRequest{NodeGroupId: id}))
}
