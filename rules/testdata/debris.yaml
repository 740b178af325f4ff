links:
  menu: /menu
  "menu'": /apostrophe
  q&a: /questions
  aB3_: /underscore
  aB3: /short
  "☀️": /sun
  "⭐": /star
  "1️⃣": /one
  "❤️‍🔥": /fire
  istanbul: /istanbul
  ılık: /mild
  tracked: {to: /plain, rules: [{when: {query: {utm_source: mail}}, to: /mail}]}
not_found: /lost
tests:
  - {request: {path: "/menu%E2%80%9D"}, expect: /menu}
  - {request: {path: "/menu%EF%BC%89%E3%80%8D%20"}, expect: /menu}
  - {request: {path: "/Menu%3E."}, expect: /menu}
  - {request: {path: "/%E2%80%8Eme%C2%ADnu%C2%A0"}, expect: /menu}
  - {request: {path: "/menu%0D%0A"}, expect: /menu}
  - {request: {path: "///menu/"}, expect: /menu}
  - {request: {path: "/menu'"}, expect: /apostrophe}
  - {request: {path: "/menu'%22"}, expect: /apostrophe}
  - {request: {path: "/aB3_%22"}, expect: /underscore}
  - {request: {path: "/menu-"}, expect: /lost}
  - {request: {path: "/menu&more"}, expect: /lost}
  - {request: {path: "/q&a&amp;x=1&amp;y=2?z=3"}, expect: "/questions?x=1&y=2&z=3"}
  - {request: {path: "/menu%3Fa=b%26c"}, expect: "/menu?a=b%26c"}
  - {request: {path: "/tracked%3futm_source%3Dmail%26a%3D1"}, expect: "/mail?utm_source=mail&a=1"}
  - {request: {path: "/%E2%98%80"}, expect: /sun}
  - {request: {path: "/%E2%AD%90%EF%B8%8F)"}, expect: /star}
  - {request: {path: "/1%E2%83%A3"}, expect: /one}
  - {request: {path: "/%E2%9D%A4%E2%80%8D%F0%9F%94%A5"}, expect: /fire}
  - {request: {path: "/%C4%B0STANBUL"}, expect: /istanbul}
  - {request: {path: "/Il%C4%B1k"}, expect: /mild}
  - {request: {path: /favicon.ico}, expect: {status: 404}}
  - {request: {path: /apple-touch-icon-120x120-precomposed.png}, expect: {status: 404}}
  - {request: {path: /.well-known/security.txt}, expect: {status: 404}}
---
domain: moved.example
not_found: https://new.example/${path}
tests:
  - {request: {path: /robots.txt}, expect: https://new.example/robots.txt}
---
domain: patterns.test
links:
  pricing: /the-price
  files: {to: /store, forward_path: true}
  lang/c: /c
patterns:
  /lang/{name}: /language/${path.name}
  /tag/{word:[a-z]+}: /word/${path.word}
  /tag/{name}: /name/${path.name}
  /data/{key}.json: /json/${path.key}
  /files/{name}~: {to: /backup/, priority: 10}
  /issue/{n:[0-9]+}: /tracker/${path.n}
  /wiki/{title}: /page/${path.title}
  /café/{item}: /menu/${path.item}
  /{rest...}: /anything
tests:
  - {request: {path: /issue/7.}, expect: /tracker/7}
  - {request: {path: /issue/7%E2%80%9D)}, expect: /tracker/7}
  - {request: {path: "/issue/7&utm_source=a"}, expect: "/tracker/7?utm_source=a"}
  - {request: {path: /wiki/Acme_Inc.}, expect: /page/Acme_Inc.}
  - {request: {path: /lang/c%23}, expect: /language/c%23}
  - {request: {path: /tag/c%23}, expect: /name/c%23}
  - {request: {path: /data/a%2Bb%2Fc.json.}, expect: /json/a%2Bb%2Fc}
  - {request: {path: /files/report~}, expect: /backup/}
  - {request: {path: /files/a.}, expect: /store/a.}
  - {request: {path: //files/a}, expect: /store/a}
  - {request: {path: /cafe%CC%81/tea}, expect: /menu/tea}
  - {request: {path: /other.}, expect: /anything}
  - {request: {path: /pricing%E3%80%82}, expect: /the-price}
  - {request: {path: /pricing%EF%BD%9E}, expect: /the-price}
  - {request: {path: /pricing%E2%86%92}, expect: /the-price}
  - {request: {path: /pricing%E2%86%94%EF%B8%8F}, expect: /the-price}
  - {request: {path: /pricing%E2%84%B9%EF%B8%8F}, expect: /the-price}
  - {request: {path: /pricing1%EF%B8%8F%E2%83%A3}, expect: /the-price}
  - {request: {path: "/pricing:-)"}, expect: /the-price}
