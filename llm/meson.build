sources = files(
  'answer.c', 'budget.c', 'cache.c', 'catalogue.c', 'command.c', 'conversation.c', 'endpoint.c',
  'error.c', 'exchange.c', 'fault.c', 'http.c', 'model.c', 'pace.c', 'price.c', 'stream.c',
  'protocols/anthropic.c', 'protocols/chat.c', 'protocols/command.c', 'protocols/ollama.c',
  'protocols/protocol.c', 'protocols/responses.c',
)

curl_dep = dependency('libcurl')
llm = static_library(
  'llm', sources,
  include_directories: top, dependencies: [base_dep, curl_dep])
llm_dep = declare_dependency(link_with: llm, include_directories: top,
                             dependencies: [base_dep, curl_dep])
