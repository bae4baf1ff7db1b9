"""Uses a Rust component and a Rust provider through the official SDK's generic classes."""

import pulumi


class PlacementGroup(pulumi.CustomResource):
    def __init__(self, name: str, inputs: pulumi.Inputs) -> None:
        super().__init__("linode:index/placementGroup:PlacementGroup", name, inputs)


class Service(pulumi.ComponentResource):
    url: pulumi.Output[str]
    databaseUrl: pulumi.Output[str]

    def __init__(self, name: str, inputs: pulumi.Inputs) -> None:
        properties = {**inputs, "url": None, "databaseUrl": None}
        super().__init__("web:index:Service", name, properties, remote=True)

    def page(self, path: pulumi.Input[str]) -> pulumi.Output[str]:
        arguments: pulumi.Inputs = {"__self__": self, "path": path}
        page = pulumi.runtime.call("web:index:Service/page", arguments, res=self)
        return page["url"]


config = pulumi.Config()
apart = PlacementGroup(
    "apart",
    {"label": "apart", "region": "us-east", "placementGroupType": "anti_affinity:local"},
)
database = {
    "host": pulumi.Output.format("db-{}", apart.id),
    "password": config.require_secret("dbPassword"),
}
gallery = Service("gallery", {"database": database, "replicas": 1, "tier": config.get("tier")})

pulumi.export("databaseUrl", gallery.databaseUrl)
pulumi.export("url", gallery.url)
pulumi.export("page", gallery.page(apart.id))
