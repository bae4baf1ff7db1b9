config "title" "string" {
  description = "What visitors see."
}
config "pages" "list(object({path=string, weight=int}))" {}
config "replicas" "int" { default = 1 }
config "key" "string" {
  secret  = true
  default = "none"
}

resource "server" "shop:net:Server" {
  label = title
  size  = replicas
  tags  = { key = key }
}

component "page" "./page" {
  options { range = pages }
  path = range.value.path
}

// The server's own label.
output "title" { value = server.label }
output "paths" { value = page[*].path }
