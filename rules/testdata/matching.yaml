links:
  /: https://e.com/root
  menu: {to: https://e.com/menu, aliases: [carte]}
  Xy: https://e.com/upper
  xY: https://e.com/lower
  café: https://e.com/cafe
  🎉: https://e.com/party
  007: https://e.com/bond
  no: https://e.com/no
  both: https://e.com/any-host
  d: {to: "https://e.com/d/?v=1#top", forward_path: true}
  d/api: {to: https://e.com/api, forward_path: true}
  d/off: {to: https://e.com/off, disabled: true}
  d/later: {to: https://e.com/later, starts: 2999-01-01}
  d/empty: {rules: [{when: {os: ios}, to: https://e.com/ios}]}
tests:
  - {request: {path: /}, expect: https://e.com/root}
  - {request: {path: /carte}, expect: https://e.com/menu}
  - {request: {path: "/MENU/)."}, expect: https://e.com/menu}
  - {request: {path: /Xy}, expect: https://e.com/upper}
  - {request: {path: /xy}, expect: {status: 404}}
  - {request: {path: /CAFE%CC%81}, expect: https://e.com/cafe}
  - {request: {path: /%F0%9F%8E%89}, expect: https://e.com/party}
  - {request: {path: /007}, expect: https://e.com/bond}
  - {request: {path: /no}, expect: https://e.com/no}
  - {request: {path: /menu/x}, expect: {status: 404}}
  - {request: {path: "/d/a%2Fb/c?q=1"}, expect: "https://e.com/d/a%2Fb/c?v=1&q=1#top"}
  - {request: {path: /d/api/v2}, expect: https://e.com/api/v2}
  - {request: {path: /d/%2e%2e/x}, expect: {status: 404}}
  - {request: {path: /d/.../x}, expect: "https://e.com/d/.../x?v=1#top"}
  - {request: {path: /d/off}, expect: {status: 404}}
  - {request: {path: /d/later}, given: {now: 2027-01-01}, expect: {status: 404}}
  - {request: {path: /d/empty}, expect: {status: 404}}
---
domain: Bücher.example
not_found: https://e.com/lost
links:
  both: https://e.com/own-host
  MENU: https://e.com/own-menu
tests:
  - {request: {host: "XN--bcher-kva.example.:8080", path: /both}, expect: https://e.com/own-host}
  - {request: {host: other.example, path: /both}, expect: https://e.com/any-host}
  - {name: exact beats the host's forgiven, request: {path: /menu}, expect: https://e.com/menu}
  - {request: {path: /Menu}, expect: https://e.com/own-menu}
  - {request: {path: /xy}, expect: https://e.com/lost}
  - {request: {path: "/*"}, expect: https://e.com/lost}
