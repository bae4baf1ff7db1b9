config "path" "string" {}

output "path" { value = "page:${path}" }
