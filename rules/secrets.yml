# Credentials that are masked before any text goes to a model.
#
# Patterns are Perl-style regular expressions, and none may match across lines. The group named
# `secret` is masked; without one, the whole match. None may depend on where its line starts, since
# lines are often sent with a number before them.

# Forms that can be nothing but a credential.
tokens:
  aws-access-key: '\b(?:AKIA|ASIA)[A-Z0-9]{16}\b'
  aws-secret-key: '(?i)aws_?secret_?(?:access_?)?key\W{1,8}(?<secret>[A-Za-z0-9/+]{40})(?![\w/+(])'
  azure-storage-key: '\b(?:AccountKey|SharedAccessKey)=(?<secret>[A-Za-z0-9+/]{40,}=*)'
  github: '\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})'
  gitlab: '\bgl(?:pat|dt|rt|ptt)-[\w-]{20,}'
  google: '\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,})'
  hugging-face: '\bhf_[A-Za-z0-9]{30,}\b'
  json-web-token: '(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}'
  model-provider: '(?<![\w-])sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|[A-Za-z0-9]{20,})'
  package-registry: '\b(?:npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,})'
  sendgrid: '\bSG\.[\w-]{22}\.[\w-]{43}'
  slack: '\b(?:xox[abeprs]|xapp)-[\w-]{10,}'
  slack-webhook: 'hooks\.slack\.com/services/(?<secret>[A-Za-z0-9/]{20,})'
  stripe: '\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}'

# Places where a credential may stand. The value is masked unless it matches one of `harmless`.
places:
  # password = "...", "api_key": "...", const DB_SECRET: &str = "...", #define TOKEN "..."
  named-literal: >-
    (?ix) (?: pass(?:word|wd|phrase) | (?<![a-z])(?:pass|pwd) | secret | token | credentials?
            | (?:api|access|secret|private|signing|encryption|master|auth|hmac)[_-]?key )
    (?: ["']? \]? (?: \h*:\h*[&\w'\[\]\h]{1,20}? | \h*\[\d*\] | \h+string )? \h* (?:[=!]==?|:=|=>|=|:) \h* [bu]?
      | \h+ (?=") )
    (?<quote>["']) (?<secret> (?: (?!\k<quote>) [^\s\\] ){6,}+ ) \k<quote>
  # DB_PASSWORD=..., as in a shell script or an environment file
  variable: '(?:PASSWORD|PASSWD|SECRET|TOKEN|_KEY)=(?<secret>[\w/+@!#-]{8,}+=*+)(?![^\s"''])'
  url: '://[^\s/:@"'']{0,64}:(?<secret>[^\s/@"'']{3,256})@[\w\[]'
  authorization: '\b(?:Bearer|Basic)\h(?<secret>(?=[\w.~+/-]*\d)[\w.~+/-]{16,}=*)'
  # A line from the middle of a key, as a search or a partial read shows it
  key-line: >-
    (?mx) (?<![^\s"'`:|]) (?=[A-Za-z0-9+/]{64} (?:\\n)? ["',+\h]*$) (?=\S*[a-z]) (?=\S*[A-Z]) (?=\S*\d) .{64}

# Values that are code or vocabulary, and that a reviewer needs to see.
harmless:
  words: '^[-_./:<]*(?:[A-Z]?[a-z]++|[A-Z]++)(?:[-_./:]*+(?:[A-Z]?[a-z]++|[A-Z]++)){0,7}[-_./:=>]*$'
  template: '^\$\w+$|\$[{(]|\{\w*\}|\{\{|%[sdv(]|^<.*>$'
  alphabet: '(?i)abcdefghijklmnop'
  no-letter-or-digit: '^[^A-Za-z0-9]*$'
  expression: '^[,.+);"'']|\\[dswb]|\]\{|\][*+]|\(\?|\.\*'

# The lines of a private key. Encoded runs between these marks are masked.
private-key:
  begin: '-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----'
  end: '-----END '
