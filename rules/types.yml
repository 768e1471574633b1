# What each language's standard library does to types, so that calls and fields can be resolved
# through it. C shares the C++ section and TypeScript the JavaScript one.
#
#   wrappers   generic types that stand for their first argument: `Arc<Mutex<Ring>>` is a Ring
#   shared     wrappers whose clones are one storage
#   maps       containers whose element is their last argument; in any other it is the first
#   wrapping   functions that return their first argument, as far as its type goes
#   same       methods that return their receiver, or a view of it
#   element    methods that return an element of their receiver
#   visitors   methods that call a closure with each element, or with the wrapped value
#   mutators   methods that change their receiver
#   libraries  types whose methods are the functions of a C library
#   common     further methods of the standard library. A call to one of these, or to any method
#              listed above, is never guessed by its name alone

rust:
  wrappers: [Arc, Rc, Weak, Box, Pin, Option, Result, Mutex, RwLock, RefCell, Cell, UnsafeCell,
             OnceCell, OnceLock, LazyLock, Lazy, Cow, MutexGuard, RwLockReadGuard, RwLockWriteGuard,
             Ref, RefMut, NonNull, ManuallyDrop, MaybeUninit, ArcSwap, AsRef, Into, Future]
  shared: [Arc, Rc]
  maps: [HashMap, BTreeMap, IndexMap, DashMap]
  wrapping: [Some, Ok, take, replace]
  same: [lock, try_lock, read, write, borrow, borrow_mut, unwrap, expect, unwrap_or,
         unwrap_or_else, unwrap_or_default, clone, cloned, copied, to_owned, to_vec, as_ref, as_mut,
         as_deref, as_deref_mut, as_slice, as_mut_slice, deref, deref_mut, upgrade, take, ok, ok_or,
         ok_or_else, map_err, inspect_err, context, with_context, await, iter, iter_mut, into_iter,
         values, values_mut, drain, enumerate, rev, skip, filter, peekable, by_ref, flatten,
         get_or_insert_with, or_insert, or_insert_with, or_default, transpose]
  element: [get, get_mut, get_unchecked, get_unchecked_mut, first, first_mut, last, last_mut, front,
            front_mut, back, back_mut, pop, pop_front, pop_back, remove, swap_remove, next, peek,
            nth, find, entry, recv, try_recv]
  visitors: [map, and_then, for_each, try_for_each, filter, filter_map, flat_map, find, find_map,
             any, all, position, retain, is_some_and, is_ok_and, map_or, inspect, sort_by_key]
  mutators: [push, push_back, push_front, push_str, insert, extend, extend_from_slice, append,
             remove, swap_remove, pop, pop_front, pop_back, clear, truncate, resize, retain, drain,
             fill, copy_from_slice, store, swap, fetch_add, fetch_sub, fetch_or, fetch_and, replace,
             set, take, entry]
  common: [new, default, from, into, try_from, try_into, len, is_empty, contains, contains_key, fmt,
           eq, cmp, hash, drop, to_string, as_str, as_bytes, as_ptr, as_mut_ptr, as_raw_fd, collect,
           count, sum, min, max, join, split, parse, send, flush, seek, load, wait, kind, keys,
           read_exact, write_all, is_some, is_none, is_ok, is_err, start, end, index, path, name,
           spawn, add, sub, offset, bits, build, try_clone, metadata, display, trim, starts_with,
           ends_with, exists, into_owned, into_inner, close, stdin, stdout, stderr, arg, args, status,
           output, set_len, next_back, read_line, read_to_end, write_fmt, shutdown, accept, connect]

cpp:
  wrappers: [unique_ptr, shared_ptr, weak_ptr, auto_ptr, optional, reference_wrapper, atomic,
             expected, intrusive_ptr]
  shared: [shared_ptr]
  maps: [map, unordered_map, multimap]
  wrapping: [move, forward, ref, cref]
  same: [get, lock, value, release, second]
  element: [at, front, back, top, begin, find, data]
  mutators: [push_back, push_front, emplace, emplace_back, insert, erase, clear, resize, assign,
             append, push, pop, pop_back, pop_front, reset, store, swap]
  common: [size, length, empty, end, c_str, str, substr, count, reserve, compare, read, write, open,
           close, load, unlock, what]

go:
  wrappers: [Pointer]
  wrapping: [append, new, make]
  same: [Load]
  mutators: [Store, Add, Set, Delete, Swap]
  common: [Error, String, Close, Read, Write, Len, Lock, Unlock, RLock, RUnlock, Get, Done, Err, Wait,
           Value, Next, Scan, Name, Bytes, Reset, Flush, Header, Context, Format, Equal, Run, Start,
           Stop, Do, Encode, Decode, Size, Stat, IsDir, Open, Query, Exec, WriteString, Unwrap]

python:
  wrappers: [Optional, Union, Final, ClassVar, Annotated, Awaitable, Type, type, ContextManager]
  maps: [dict, Dict, Mapping, MutableMapping, defaultdict, DefaultDict, OrderedDict]
  wrapping: [list, tuple, set, sorted, reversed, iter, enumerate, copy, deepcopy]
  same: [copy, values, items, __enter__, __aenter__]
  element: [get, pop, popleft, setdefault, get_nowait]
  mutators: [append, appendleft, extend, insert, add, update, remove, discard, pop, popleft, clear,
             setdefault, put, put_nowait]
  libraries: [CDLL, WinDLL, PyDLL, LoadLibrary, dlopen]
  common: [keys, join, split, strip, lstrip, rstrip, format, encode, decode, lower, upper, replace,
           startswith, endswith, find, index, count, sort, read, readline, write, close, open, flush,
           seek, send, recv, match, search, group, sub, set, wait, cancel, result, done, start, run,
           debug, info, warning, error, exception, execute, exists, resolve, filter, __init__]

javascript:
  wrappers: [Promise, PromiseLike, Readonly, Partial, Required, NonNullable, Awaited]
  maps: [Map, WeakMap, ReadonlyMap, Record]
  wrapping: [freeze, resolve]
  same: [slice, filter, concat, sort, reverse, values, catch, finally, bind]
  element: [get, pop, shift, find, at]
  visitors: [forEach, map, flatMap, filter, find, some, every, then]
  mutators: [push, unshift, splice, pop, shift, set, add, delete, clear, fill]
  common: [toString, toJSON, valueOf, has, keys, entries, join, split, replace, match, test, exec,
           trim, indexOf, includes, startsWith, reduce, call, apply, on, once, emit, write, end,
           send, close, next, log, warn, error, info, debug, json, status, parse, update, use, post]

java:
  wrappers: [Optional, AtomicReference, WeakReference, SoftReference, ThreadLocal, Future,
             CompletableFuture, Supplier]
  maps: [Map, HashMap, TreeMap, LinkedHashMap, ConcurrentMap, ConcurrentHashMap, Hashtable]
  wrapping: [requireNonNull, ofNullable, unmodifiableList]
  same: [get, orElse, orElseThrow, clone, stream, iterator, values, filter]
  element: [get, next, remove, poll, peek, pop, take, getFirst, getLast, getOrDefault, nextElement]
  visitors: [forEach, map, flatMap, filter, anyMatch, allMatch, ifPresent, removeIf]
  mutators: [add, addAll, put, putAll, putIfAbsent, remove, clear, set, offer, push, append]
  common: [toString, equals, hashCode, compareTo, size, length, isEmpty, contains, containsKey,
           close, read, write, flush, run, start, call, apply, accept, getName, getClass, getMessage,
           getKey, getValue, hasNext, trim, substring, indexOf, charAt, getBytes, valueOf, build,
           startsWith, endsWith, equalsIgnoreCase, toLowerCase, toUpperCase, split, replace, matches,
           format, keySet, entrySet, toArray, print, println, exists, delete, getPath, reset]
