# A file's score is the sum of these terms. An amount of one `unit` earns `weight` points, and each
# doubling earns about as many again, up to a ceiling. See docs/ranking.md.
terms:
  input: {weight: 1.5, unit: 1}
  sink: {weight: 1.0, unit: 1}
  unsafe: {weight: 1.0, unit: 1}
  ffi: {weight: 0.5, unit: 1}
  auth: {weight: 1.0, unit: 1}
  resource: {weight: 0.5, unit: 1}
  crypto: {weight: 0.5, unit: 1}
  protocol: {weight: 0.5, unit: 1}
  restore: {weight: 0.5, unit: 1}
  flows: {weight: 2.0, unit: 1}
  crossing: {weight: 0.5, unit: 1}
  exposure: {weight: 1.0, unit: 10}
  conversions: {weight: 0.5, unit: 2}
  branching: {weight: 3.0, unit: 10}
  size: {weight: -4.0, unit: 200}
  vocabulary: {weight: 3.0, unit: 10}
  name: {weight: 3.0, unit: 1}
  churn: {weight: 4.0, unit: 1}
  fixes: {weight: 3.0, unit: 1}
  focus: {weight: 100, unit: 1}
  like: {weight: 100, unit: 1}

# Words in names and paths that mark code as facing an attacker. Endings do not matter.
vocabulary: >
  parse decode unpack deserialize unmarshal decompress header packet frame payload chunk request
  recv guest descriptor auth authenticate authorize login password credential token session cookie
  permission cert verify sanitize escape url uri redirect proxy upload symlink

# Words in a commit's subject that mark it as the repair of a security bug.
fix_words: >
  cve ghsa rustsec security vulnerability overflow underflow overrun overread oob bounds uaf crash
  segfault panic leak xss csrf ssrf injection traversal sanitize bypass dos fuzz malformed

# Words of a --focus text or a patch that say nothing of its subject.
stop_words: >
  a about all an and any are as at be bug by can check code do does file find for from function
  handle how in into is issue it its like look of on or our problem related that the their this to
  use what when where which with without
  bool break case char class const continue def else elif enum err false final fn func if impl int
  let long match mut new nil none not null ok private pub public return self sizeof some static
  struct switch true unsigned var void while

# Words in the path of a patch's file that set it aside from the fix itself.
aside_words: test spec doc md rst txt changelog changes news readme lock sum

# A --focus text with one of a topic's `asked` words also finds its `words`, and its signal.
topics:
  input: {asked: input untrusted attacker, words: recv request packet guest}
  unsafe: {asked: unsafe unsound soundness undefined, words: ptr raw transmute unchecked}
  ffi: {asked: ffi foreign jni cgo, words: extern native}
  auth:
    asked: auth authentication authorization authorisation authn authz privilege
    words: auth authenticate authorize login password credential token session permission role acl
  resource:
    asked: resource leak exhaustion
    words: alloc free close release fd mmap munmap limit quota cgroup
  crypto:
    asked: crypto cryptography cryptographic encryption tls ssl
    words: cipher encrypt decrypt hmac digest nonce signature cert tls ssl
  protocol:
    asked: protocol wire parsing
    words: parse decode frame packet header handshake
  restore:
    asked: restore snapshot migration deserialization deserialisation
    words: restore snapshot migrate deserialize unmarshal pickle
  memory:
    asked: overflow bounds corruption
    words: memcpy memmove strcpy strcat sprintf malloc realloc offset
  lifetime: {asked: uaf dangling lifetime, words: free release destroy unref delete}
  paths:
    asked: traversal symlink
    words: path filename join symlink realpath canonicalize extract
  commands: {asked: shell rce, words: exec spawn popen system subprocess command}
  queries: {asked: sql sqli, words: sql query execute cursor}
  markup: {asked: xss, words: html escape sanitize render template}
  requests: {asked: ssrf, words: url redirect fetch webhook proxy}
  races:
    asked: race toctou concurrency deadlock
    words: lock mutex atomic thread spawn
