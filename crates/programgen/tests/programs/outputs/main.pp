config "token" "string" {
  secret  = true
  default = "hunter2"
}
prefix = "p-${project()}"
zones  = invoke("shop:index:getZones", { region = "north" })

resource "first" "shop:net:Server" {
  label = "first"
  size  = 4
  rules = [{ port = 80 }, { port = 443, note = "tls" }]
  tags  = { a = "1" }
  extra = { depth = 2 }
}

resource "perRule" "shop:net:Server" {
  options { range = first.rules }
  label = "${prefix}-${range.value.port}"
  rule  = range.value
}

resource "perToken" "shop:net:Server" {
  options { range = [token] }
  label = range.value
}

resource "ifLarge" "shop:net:Server" {
  options { range = first.size > 2 }
  label = prefix
}

resource "second" "shop:net:Server" {
  label = first.size > 2 ? "${prefix}-large" : first.label
  size  = max(first.size, length(first.rules)) * 2
  tier  = first.tier
  rules = [for r in first.rules : { port = r.port + first.size, note = r.note } if r.port != 80]
  tags  = { "for-${first.label}" = token, note = first.note == null ? "none" : first.note }
  extra = first.rule.note
  options { dependsOn = perRule }
}

servers = [first, second]
summary = { name = first.label, zones = length(zones.names), fixed = true }

output "large" { value = [for s in servers : s.label if s.size > 4] }
output "byLabel" { value = { for s in servers : s.label => s.size } }
output "labels" { value = join(",", perRule[*].label) }
output "joined" { value = join("/", [first.label, "x", prefix]) }
output "summary" { value = toJSON(summary) }
output "guarded" { value = first.rule != null && first.rule.port == 22 }
output "fallback" { value = try(first.tags["b"], first.extra.missing, "neither") }
output "depth" { value = first.extra.depth + 1 }
output "paid" { value = first.tier == "paid" || first.note == "x" }
output "conditional" { value = ifLarge.label }
output "encoded" { value = toBase64("${token}:${first.label}") }
output "zonesByRule" { value = [for r in first.rules : invoke("shop:index:getZones", { region = "r${r.port}" }).names] }
