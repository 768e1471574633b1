# What holds in every language.

sanitisers:
  # In base + "/users/" + name, input comes too late to choose the host.
  - {syntax: fixed-host, for: [ssrf, open-redirect]}
