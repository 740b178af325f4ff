links:
  bare: https://e.com/x
  raw: "https://e.com/%2f//y?b+1&on&9=z&u=k%3Dv#end"
  shop: "https://e.com/s?aff=us&utm_medium=qr#buy"
  shut: {to: https://e.com/x, forward_query: false}
  some: {to: https://e.com/x, forward_query: [utm_*, gclid]}
  wide: https://bücher.example/ü b
  app: "Shop://Cart/7?a=1"
  local: {to: /, forward_path: true}
  fill: "https://e.com/${query.id:-none}/{x}/$${y}"
  value: {to: "https://e.com/dp/${values.asin}", values: {asin: B01}}
tests:
  - {request: {path: "/bare?a%20b=1&r=1&r=2&on"}, expect: "https://e.com/x?a%20b=1&r=1&r=2&on"}
  - {link: raw, expect: "https://e.com/%2f//y?b+1&on&9=z&u=k%3Dv#end"}
  - {request: {path: "/shop?%61ff=them&n=1"}, expect: "https://e.com/s?aff=us&utm_medium=qr&n=1#buy"}
  - {request: {path: "/shop?utm_medium=ad"}, expect: "https://e.com/s?aff=us&utm_medium=ad#buy"}
  - {request: {path: "/shut?a=1"}, expect: https://e.com/x}
  - {request: {path: "/some?a=1&utm_id=2&gclid=3"}, expect: "https://e.com/x?utm_id=2&gclid=3"}
  - {link: wide, expect: https://xn--bcher-kva.example/%C3%BC%20b}
  - {request: {path: "/app?b=2"}, expect: "Shop://Cart/7?a=1"}
  - {request: {path: /local//other.example}, expect: /other.example}
  - {link: fill, expect: "https://e.com/none/{x}/${y}"}
  - {request: {path: "/fill?id=a/%0A"}, expect: "https://e.com/a%2F%0A/{x}/${y}?id=a/%0A"}
  - {link: value, expect: https://e.com/dp/B01}
