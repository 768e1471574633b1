sources = files(
  'answer.c', 'budget.c', 'cache.c', 'catalogue.c', 'command.c', 'conversation.c', 'endpoint.c',
  'error.c', 'exchange.c', 'fault.c', 'http.c', 'libcurl.c', 'model.c', 'pace.c', 'price.c',
  'stream.c',
  'protocols/anthropic.c', 'protocols/chat.c', 'protocols/command.c', 'protocols/ollama.c',
  'protocols/protocol.c', 'protocols/responses.c',
)

# Only its headers are used here: see libcurl.h.
curl = dependency('libcurl')
llm = static_library(
  'llm', sources,
  c_args: '-DBUGS_LIBCURL_FOLDER="@0@"'.format(curl.get_variable('libdir')),
  include_directories: top, dependencies: [base_dep, curl.partial_dependency(compile_args: true)])
llm_dep = declare_dependency(link_with: llm, include_directories: top, dependencies: base_dep)
