size: 1
token: ""
