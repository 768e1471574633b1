# The manual page and the completions are written from the text of --help, so they cannot drift.
data = get_option('datadir')
foreach kind, target : {
  'man': ['bugs.1', get_option('mandir') / 'man1'],
  'bash': ['bugs', data / 'bash-completion/completions'],
  'zsh': ['_bugs', data / 'zsh/vendor-completions'],
  'fish': ['bugs.fish', data / 'fish/vendor_completions.d'],
}
  custom_target(kind, input: '../src/assets/help.txt', output: target[0], capture: true,
                command: [python, files('from_help.py'), kind, '@INPUT@', meson.project_version()],
                install: true, install_dir: target[1])
endforeach

custom_target('notices', output: 'NOTICES', capture: true,
              command: [python, files('notices.py'), grammars.get_variable('licences')],
              install: true, install_dir: data / 'doc/bugs')
install_data('../README.md', install_dir: data / 'doc/bugs')
install_subdir('../docs', install_dir: data / 'doc/bugs')
install_subdir('../integrations', install_dir: data / 'bugs')
