# How a trigger must fail for each class of bug, in the kinds that the recipes name.
# A class is looked up by its name, and then by its family. One that is not here cannot be proven.
out-of-bounds-write: [write, bounds, wild]
out-of-bounds-read: [read, write, bounds, wild, missing]
integer-overflow: &arithmetic [overflow, read, write, bounds, wild, allocation]
integer-truncation: *arithmetic
division-by-zero: [division]
use-after-free: [freed, double-free]
double-free: [double-free, freed]
null-dereference: [nil, missing]
uninitialised-memory: [wild, uninitialised]
undefined-behaviour: [undefined, overflow, division, read, write, bounds, wild, nil, freed,
                      double-free, uninitialised]
format-string: [read, write, bounds, wild, nil]
unbounded-allocation: [allocation]
resource-leak: [leak]
information-leak: [read, file]
path-traversal: [file]
xml-external-entity: [file]
command-injection: &injection [command, file]
code-injection: *injection
injection: *injection
unsafe-deserialization: *injection
panic: &crash [panic, abort, read, write, bounds, wild, nil, missing, overflow, division, freed,
               double-free, allocation, recursion]
denial-of-service: *crash
# A fault of logic, and a class that we do not know, can end in any crash.
logic: *crash
unknown: *crash
