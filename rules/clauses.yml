# What names suggest of the checks that a gate compares. Words match by their stems.

# In what a function returns: it has failed.
failing: >
  err error errorf errno fail failure invalid illegal bad denied forbidden unauthorized reject
  malformed corrupt unsupported overflow exception einval erange eperm eacces enomem

# Of a call that only reports, so that a branch which holds nothing else does no work.
reporting: >
  log logger warn warning error err debug trace info print println printf fprintf eprintln perror
  format sprintf errorf msg failf infof

# Of such a call that is neither routine, as `debug` is, nor a complaint.
remarking: msg log fprintf eprintln

# Of such a call, or of a constant that it is given: something has gone wrong.
complaining: warn warning error err errorf perror fail failf fatal

# Likewise: the program ends there.
ending: fatal

# Of a call that only asks what its argument is like.
asking: is has isinstance hasattr contains includes startswith endswith

# Of a call that is made to check or to clean its arguments.
validating: >
  check valid validate validator verify ensure require assert sanitize sanitise escape safe allowed
  authorize authorized authenticate permission permitted

# Of an attribute, a decorator or an annotation that decides who may call a function.
guarding: >
  auth authorize authenticate authenticated login permission role admin staff csrf secured guard
  valid validate protect ratelimit throttle

# In the message of the commit that added a check: it was a security fix.
security: >
  cve ghsa rustsec security vulnerability vulnerable exploit attacker malicious overflow underflow
  overrun overread oob uaf segfault xss csrf ssrf injection traversal dos fuzz fuzzer

# Methods whose result stands for their receiver, or for whether that succeeded. Whole names.
adapters: >
  ok_or ok_or_else map_err inspect_err context with_context ok as_ref as_mut as_deref as_slice
  as_str borrow borrow_mut clone cloned copied into unwrap expect lock is_ok is_err is_some is_none
  map
