packages:
  - packages/*
onlyBuiltDependencies:
  - better-sqlite3
ignoredBuiltDependencies:
  - esbuild
  - msgpackr-extract
lockfileIncludeTarballUrl: false
