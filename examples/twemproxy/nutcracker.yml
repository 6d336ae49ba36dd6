# Two shards behind one address. Keys with the same {tag} go to the same shard.
onelane:
  listen: 127.0.0.1:22121
  redis: true
  hash: fnv1a_64
  hash_tag: "{}"
  distribution: ketama
  # Ejecting a shard would send its keys to the others, which do not have them.
  auto_eject_hosts: false
  timeout: 10000
  # Keys are placed by the name at the end of the line, so a shard can move to another address.
  servers:
    - 127.0.0.1:7001:1 first
    - 127.0.0.1:7002:1 second
