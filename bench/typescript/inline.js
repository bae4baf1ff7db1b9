// Previews index.ts as an inline program. The benchmark reads the line that this prints.

require("@pulumi/pulumi");

// Loads the program as Pulumi's own launcher does: through its ts-node, which checks types.
async function program() {
  require("@pulumi/pulumi/vendor/ts-node@7.0.1").register({
    compiler: require.resolve("typescript"),
    project: "tsconfig.json",
  });
  return { ...require("./index.ts") };
}

async function main() {
  const start = performance.now();
  const { LocalWorkspace, Stack } = require("@pulumi/pulumi/automation");
  const workspace = await LocalWorkspace.create({ workDir: process.cwd(), program });
  const stack = await Stack.select("dev", workspace);
  const setupSeconds = (performance.now() - start) / 1000;

  const { changeSummary } = await stack.preview();
  console.log(JSON.stringify({ setupSeconds, changeSummary }));
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
