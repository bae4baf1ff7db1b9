// Who is paged.
config "owner" "object({fullName=string, phones=list(string)})" {
  default = null
}
config "limits" "map(object({max=int}))" {
  default = { web = { max = 3 } }
}
config "replicas" "int" {
  default     = 2
  description = "How many to run."
}
config "settings" {
  default = { mode = "fast", ports = [80, 443] }
}
// As Terraform's converter writes types.
config "gates" "list(optional(object({name=string, note=string, ports=list(optional(number))})))" {}
config "shelves" "map(optional(object({title=string, extra=any})))" {}

services = [
  { name = "web", port = 80, public = true },
  { name = "db-${replicas}", port = 5432, public = false },
]
byName = { for s in services : s.name => s }
words  = split(",", "a,b,a")
script = <<-EOT
  echo "${replicas}"
  cat {x}
  exit
EOT

output "public" { value = [for s in services : "${s.name}:${s.port}" if s.public] }
output "services" { value = services }
output "web" { value = byName["web"].port * replicas }
output "grouped" { value = { for i, w in words : w => i... } }
output "owner" { value = owner == null ? "nobody" : owner.fullName }
output "phone" { value = try(owner.phones[0], "none") }
output "limits" { value = { for k, v in limits : k => v.max + 1 } }
output "ports" { value = [for p in settings.ports : p + 1 if p > 100] }
output "mode" { value = lookup(settings, "mode", "slow") == "fast" }
output "script" { value = script }
output "large" { value = [2000000000 + 2000000000, replicas / 4] }
output "encoded" { value = toJSON({ z = services[0], a = [sha1("abc"), element(words, 4)] }) }
output "empty" { value = length(words) == 0 || !(replicas > 1) }
output "directives" { value = "%{for w in words}<${w}>%{endfor}%{if replicas > 1}!%{endif}" }
output "notes" { value = [for g in gates : g.note != null ? "${g.name}: ${g.note}" : g.name] }
output "gatePorts" { value = [for g in gates : g.ports[0] + 1 if g.ports != null] }
output "extras" { value = { for k, v in shelves : k => v.extra == null ? v.title : "extra" } }
