# Run the tests with `turnout test links.yaml`; serve with `turnout serve links.yaml`.
timezone: Europe/Berlin

lists:
  dach: [DE, AT, CH]

links:
  docs:
    to: https://example.com/docs
    tests:
      - {name: campaign tags are kept, request: {path: "/docs?utm_source=mail"}, expect: "https://example.com/docs?utm_source=mail"}

  app:
    to: https://example.com/download # when no rule matches
    rules: # in order; the first match wins
      - name: ios
        when: {os: ios}
        to: https://apps.apple.com/app/id123
      - name: android
        when: {os: android}
        to: https://play.google.com/store/apps/details?id=com.example
      - name: evening
        when: country in dach && hour >= 18
        to: https://example.de/abend
    tests:
      - name: an iPhone goes to the App Store
        given: {os: ios}
        expect: https://apps.apple.com/app/id123
      - name: an Android phone goes to Google Play
        given: {os: android}
        expect: {rule: android}
      - name: Austria in the evening
        given: {country: AT, now: "2027-03-01 19:00"}
        expect: {rule: evening}
      - name: everyone else
        given: {country: US, os: windows}
        expect: {rule: default}
