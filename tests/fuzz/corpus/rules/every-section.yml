language: [c, python]
sources: [{in: [a::b, $c], call: [d, .e], to: [2.., last], origin: a peer, weak: true}]
entries: [{passed_to: .get, input: [1, name], origin: a client}]
sinks: [{call: run, class: xss, when: {shell: true}, unless: {2: any}, needs: bound, lead: parsed}]
propagators: [{call: copy, from: self, to: [1, result], replaces: true}]
sanitisers: [{syntax: fixed-host, for: [text, path]}]
checks: [{call: ok, at: none, for: numbers}]
signals: [{import: a/b, signal: auth, what: logs in}]
untrusted: a peer
