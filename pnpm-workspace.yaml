packages:
  - packages/*
lockfileIncludeTarballUrl: false
