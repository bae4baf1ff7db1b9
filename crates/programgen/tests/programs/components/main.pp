resource "gateway" "shop:net:Server" {
  label = "gateway"
}

// One site for each name.
component "sites" "./site" {
  options { range = ["a", "b"] }
  title = "${gateway.label}-${range.value}"
  pages = [{ path = "/", weight = 1 }, { path = "/about" }]
}

component "later" "./site" {
  options {
    range     = gateway.rules
    dependsOn = [sites[0]]
  }
  title    = "later"
  pages    = []
  replicas = 3
}

output "titles" { value = [for site in sites : site.title] }
output "first" { value = sites[0] }
output "later" { value = later[*].title }
