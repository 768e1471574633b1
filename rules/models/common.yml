# What holds in every language.

sanitisers:
  # In base + "/users/" + name, input comes too late to choose the host.
  - {syntax: fixed-host, for: [ssrf, open-redirect]}

propagators:
  # What a failure says is not what a success would have held.
  - {call: Err, from: none, language: rust}
  # An argument is part of the result here, as it seldom is for other methods.
  - {call: [.join, .joinpath, .resolve, .concat, .format, .unwrap_or], from: [self, all]}
