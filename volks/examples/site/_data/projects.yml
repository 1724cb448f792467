# The home page lists these in this order. Each has a page of the same title in _projects.

- name: Star Atlas
  description: An interactive map of the night sky, with planets and constellations.
  technologies: [TypeScript, WebGL, WebAssembly]
  category: web
  status: active

- name: Pantry
  description: Suggests recipes from the ingredients already in the kitchen.
  technologies: [Python, Django, SQLite]
  category: web
  status: active

- name: Ledger Lite
  description: Double-entry bookkeeping from the command line.
  technologies: [Rust, SQLite]
  category: tools
  status: active

- name: Trail Log
  description: Records hikes and their elevation, even without a signal.
  technologies: [React Native, TypeScript, Node.js]
  category: mobile
  status: archived # the map tiles are no longer served

- name: Chord Finder
  description: Listens to a guitar and names the chord being played.
  technologies: [C++, WebAssembly]
  category: web
  status: active
