"""The program of bench/rust/scale.rs, run against the monitor that PULUMI_MONITOR names."""

import asyncio
import os

import pulumi
from pulumi.runtime.stack import run_in_stack

THING = "scale:index:Thing"


def program() -> None:
    size = int(os.environ["SCALE_SIZE"])
    root = pulumi.CustomResource(THING, "root", {"p0": "root"})
    match os.environ["SCALE_CASE"]:
        case "wide":
            for n in range(size):
                inputs = {f"p{key}": f"value-{n}" for key in range(1, 10)}
                pulumi.CustomResource(THING, f"thing-{n}", {"p0": root.id, **inputs})
        case "chain":
            count = root.id.apply(lambda _: 0)
            for _ in range(size):
                count = count.apply(lambda count: count + 1)
            pulumi.CustomResource(THING, "end", {"p0": count})
        case "fan":
            group = pulumi.ComponentResource("scale:index:Group", "group")
            for n in range(size):
                child = pulumi.ResourceOptions(parent=group)
                pulumi.CustomResource(THING, f"child-{n}", {}, child)
            for n in range(size):
                user = pulumi.ResourceOptions(depends_on=[group])
                pulumi.CustomResource(THING, f"user-{n}", {}, user)
        case "large":
            pulumi.CustomResource(THING, "large", {"p0": "x" * size})


async def main() -> None:
    address = os.environ["PULUMI_MONITOR"]
    settings = pulumi.runtime.Settings("scale", "dev", monitor=address, engine=address)
    pulumi.runtime.configure(settings)
    await run_in_stack(program)


asyncio.run(main())
