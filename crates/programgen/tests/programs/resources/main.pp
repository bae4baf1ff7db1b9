config "count" "int" { default = 2 }
config "owner" "string" { default = null }
config "backup" "bool" { default = true }
config "timeout" "string" { default = "1h30m" }

common = { team = "web", stage = stack() }
ssh    = { port = 22, note = "ssh" }

// The first server.
resource "main" "shop:net:Server" {
  label = "main" // shown in the console
  tier  = "paid"
  rule  = ssh
  rules = [
    { port = 80, sources = ["0.0.0.0/0"] },
    { port = "443" },
  ]
  tags   = common
  target = 8080
  files  = assetArchive({ "a.txt" = stringAsset("a"), more = assetArchive({}) })
  extra  = { list = [1, "two", null], ssh = ssh }
  options {
    ignoreChanges  = [tags["stage"], rules[0].port]
    customTimeouts = { create = "5m", delete = timeout }
  }
}

resource "workers" "shop:net:Server" {
  options {
    range     = count
    dependsOn = [main]
  }
  label = "worker-${range.value}"
  size  = range.value + 1
  gate  = { port = 22 }
  rules = [for port in [80, 443, 0] : { port = port + range.value } if port > 0]
  checks = {
    open             = { port = 80 }
    "up-${stack()}" = { type = "http", rule = { port = 81 } }
  }
}

resource "named" "shop:net:Server" {
  options {
    range  = { small = 1, large = 8 }
    parent = main
  }
  label = range.key
  size  = range.value
}

resource "spare" "shop:net:Server" {
  options {
    range     = backup
    dependsOn = workers
    aliases   = [{ name = "old" }]
  }
  label = named["large"].label
  tags  = { owner = owner, main = main.label }
}

output "workers" { value = workers[*].label }
output "sizes" { value = { for k, s in named : k => s.size } }
output "spare" { value = spare.label }
