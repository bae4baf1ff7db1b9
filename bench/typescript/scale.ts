// The program of bench/rust/scale.rs.

import * as pulumi from "@pulumi/pulumi";

class Thing extends pulumi.CustomResource {
  constructor(name: string, inputs: pulumi.Inputs, options?: pulumi.CustomResourceOptions) {
    super("scale:index:Thing", name, inputs, options);
  }
}

const size = Number(process.env.SCALE_SIZE);
const root = new Thing("root", { p0: "root" });
switch (process.env.SCALE_CASE) {
  case "wide":
    for (let n = 0; n < size; n++) {
      const inputs: pulumi.Inputs = { p0: root.id };
      for (let key = 1; key < 10; key++) {
        inputs[`p${key}`] = `value-${n}`;
      }
      new Thing(`thing-${n}`, inputs);
    }
    break;
  case "chain": {
    let count = root.id.apply(() => 0);
    for (let n = 0; n < size; n++) {
      count = count.apply((count) => count + 1);
    }
    new Thing("end", { p0: count });
    break;
  }
  case "fan": {
    const group = new pulumi.ComponentResource("scale:index:Group", "group");
    for (let n = 0; n < size; n++) {
      new Thing(`child-${n}`, {}, { parent: group });
    }
    for (let n = 0; n < size; n++) {
      new Thing(`user-${n}`, {}, { dependsOn: group });
    }
    break;
  }
  case "large":
    new Thing("large", { p0: "x".repeat(size) });
}
