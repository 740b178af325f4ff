openapi: 3.0.3
info:
  title: Turnout origin
  version: "1"
  description: >-
    Stores links for a fleet of POPs. Every write is checked by the compiler that
    `turnout check` uses, and runs the link's own tests; a refusal stores nothing.
    A read token may use GET, /v1/plan and /v1/stats, and a pop token nothing. A token that is limited to some domains
    sees and changes nothing outside them. One with an owner changes only that owner's links.
    An unknown or unreadable query parameter is a 400.
  license: {name: Apache-2.0}
security:
  - token: []
paths:
  /v1/links:
    get:
      summary: List or search links
      parameters:
        - {name: domain, in: query, schema: {type: string}, description: Only this domain's; empty for those without one.}
        - {name: owner, in: query, schema: {type: string}}
        - {name: q, in: query, schema: {type: string, maxLength: 4096}, description: "Text in the slug, an alias, the title or a destination, in any letter case."}
        - {name: tag, in: query, schema: {type: string, maxLength: 4096}}
        - {name: sort, in: query, schema: {type: string, enum: [slug, newest, clicks], default: slug}, description: "`clicks` needs a click store."}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 5000, default: 100}}
        - {name: cursor, in: query, schema: {type: string}, description: The `next` of the page before.}
      responses:
        "200":
          description: A page. The last has no `next`.
          content:
            application/json:
              schema:
                type: object
                required: [links]
                properties:
                  links: {type: array, items: {$ref: "#/components/schemas/Link"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Refused"}
    post:
      summary: Make a link, or up to 1,000 as one revision; without a `slug`, one is made up
      parameters:
        - $ref: "#/components/parameters/Domain"
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
        - {name: slug_length, in: query, schema: {type: integer, minimum: 4, maximum: 32}, description: Of the slugs that are made up.}
        - name: Idempotency-Key
          in: header
          schema: {type: string, maxLength: 255}
          description: For 24 hours, a repeat by the same token gets the first answer, and makes no second link.
      requestBody:
        required: true
        description: Up to 8 MiB. Of a list, all are stored or none, and each problem has an `index`.
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Link"
                - {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/Link"}}
      responses:
        "200": {$ref: "#/components/responses/Created"}
        "201": {$ref: "#/components/responses/Created"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Pattern"
      - $ref: "#/components/parameters/Domain"
      - {name: If-Match, in: header, schema: {type: string}, description: Write only if the link has this ETag.}
      - {name: If-None-Match, in: header, schema: {type: string}, description: "`*` writes only if there is no such link."}
    get:
      summary: Read a link
      responses:
        "200": {$ref: "#/components/responses/Link"}
        "304": {description: The link has the ETag in If-None-Match.}
        default: {$ref: "#/components/responses/Refused"}
    put:
      summary: Make or replace a link
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      requestBody: {$ref: "#/components/requestBodies/Link"}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        "201": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Refused"}
    patch:
      summary: Change a link with a JSON merge patch (RFC 7396)
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      requestBody:
        required: true
        content:
          application/merge-patch+json: {schema: {type: object}}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      summary: Delete a link
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "204": {description: "Deleted. The Turnout-Revision header has the revision, and Turnout-Warning the first warnings."}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/purge:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Pattern"
      - $ref: "#/components/parameters/Domain"
    post:
      summary: Outdate a link in both cache tiers; 5 a second at each origin, in bursts of 20
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/warm:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Pattern"
      - $ref: "#/components/parameters/Domain"
    post:
      summary: Load a link on every POP
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/block:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Pattern"
      - $ref: "#/components/parameters/Domain"
    post:
      summary: Have a link and its aliases answer 410; not for a token with an owner
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      summary: Lift a block; not for a token with an owner
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/erase:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Pattern"
      - $ref: "#/components/parameters/Domain"
    post:
      summary: Delete a link with its versions, stored answers and clicks; not for a token with an owner
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/cache-status:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Pattern"
      - $ref: "#/components/parameters/Domain"
    get:
      summary: Which POPs have applied the link's last change, or its deletion
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/stats:
    parameters:
      - {name: domain, in: query, schema: {type: string}, description: Only this domain's; empty for those without one.}
      - {name: link, in: query, schema: {type: array, items: {type: string}}, description: "SLUG or HOST/SLUG, where * is any text."}
      - {name: tag, in: query, schema: {type: array, items: {type: string}}}
      - {name: by, in: query, schema: {type: array, items: {type: string}}, description: "Breakdowns, such as `country,os`."}
      - {name: since, in: query, schema: {type: string}, description: "An age such as 7d, a date or a time."}
      - {name: until, in: query, schema: {type: string}, description: A bare date includes its day.}
      - {name: timezone, in: query, schema: {type: string, default: UTC}}
      - {name: interval, in: query, schema: {type: string}, description: The step of the breakdown by time.}
      - {name: include_bots, in: query, schema: {type: boolean}}
      - {name: limit, in: query, schema: {type: integer, minimum: 0}, description: The most rows of each breakdown; 0 is all.}
      - {name: repeat_window, in: query, schema: {type: string}, description: "A visitor's click this soon after their last is a repeat. ClickHouse ignores it."}
    get:
      summary: Count the click store's clicks, within the token's domains
      responses:
        "200":
          description: What `turnout stats --json` prints.
          content:
            application/json:
              schema:
                type: object
                required: [total, visitors, by]
                properties:
                  total: {type: integer}
                  visitors: {type: integer}
                  by: {type: object, additionalProperties: {type: array, items: {type: object}}}
        default: {$ref: "#/components/responses/Refused"}
    post:
      summary: The same in any format of `turnout stats`, and with conversions
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [text, json, csv, html], default: json}}
        - {name: conversions, in: query, schema: {type: boolean}, description: The body is a file of conversions.}
      requestBody:
        description: Up to 64 MiB.
        content:
          text/csv: {schema: {type: string}}
      responses:
        "200":
          description: The report, and what a person should be told beside it.
          content:
            application/json:
              schema:
                type: object
                required: [output]
                properties:
                  output: {type: string}
                  remarks: {type: array, items: {type: string}}
                  conversion_remarks: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/status:
    get:
      summary: Which POPs have applied a revision
      parameters:
        - {name: revision, in: query, schema: {type: integer}, description: The newest by default.}
        - {name: live_at, in: query, schema: {type: string, format: date-time}, description: Also wait for the processes that were reachable then.}
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/plan:
    post:
      summary: Compare an owner's files with the stored links, by digest
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [owner, links]
              properties:
                owner: {type: string}
                adopt: {type: boolean}
                brief: {type: boolean, description: Leave `link` out of the steps that have no `mark`.}
                settle: {type: boolean, description: Also give a step for each marked link that the files agree with.}
                links:
                  type: array
                  items:
                    type: object
                    required: [slug, digest]
                    properties:
                      domain: {type: string}
                      slug: {type: string}
                      pattern: {type: boolean, description: The slug is a pattern.}
                      digest: {type: string, description: "The ETag that the link would have, without its quotes."}
      responses:
        "200":
          description: The links that differ, each with what is stored now.
          content:
            application/json:
              schema:
                type: object
                required: [revision, steps]
                properties:
                  revision: {type: integer, description: The one that the plan was made against.}
                  time: {type: string, format: date-time}
                  owned: {type: integer, description: How many links the owner has.}
                  steps:
                    type: array
                    items:
                      type: object
                      required: [slug, action]
                      properties:
                        domain: {type: string}
                        slug: {type: string}
                        action: {type: string, enum: [create, update, adopt, clash, prune, settle]}
                        mark:
                          type: object
                          description: The step would undo what the API or a revert wrote.
                          properties: {owner: {type: string}, author: {type: string}, time: {type: string, format: date-time}}
                        owner: {type: string}
                        digest: {type: string}
                        link: {type: object}
                        edited_by: {type: string, description: The token that wrote the stored link through the API.}
        default: {$ref: "#/components/responses/Refused"}
  /v1/apply:
    post:
      summary: Store and delete many links as one revision, or not at all
      parameters:
        - {name: owner, in: query, required: true, schema: {type: string}}
        - {name: adopt, in: query, schema: {type: boolean}, description: Allow replacing other owners' links.}
        - {name: overwrite, in: query, schema: {type: boolean}, description: Allow undoing what the API or a revert wrote.}
        - $ref: "#/components/parameters/MaxDeletes"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - name: base
          in: query
          schema: {type: integer}
          description: The plan's revision. Refuse if a later apply, revert or restore has changed this owner's links.
        - name: verbatim
          in: query
          schema: {type: boolean}
          description: Each link is already written as the origin writes it, so its bytes are stored as they are.
      requestBody:
        required: true
        description: >-
          One object a line, up to 2 GiB in all: `domain`, `slug`, `pattern` (true for one), `replaces` (the stored
          link's digest; absent if there must be none) and `link` (absent to delete). `"overwrite": true` allows
          that for one link. `"settle": true`, without `link`, changes nothing and takes the link's mark away.
        content:
          application/x-ndjson: {schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/revisions:
    get:
      summary: List revisions, newest first
      parameters:
        - {name: slug, in: query, schema: {type: string}, description: "Only this link's revisions, each with its versions."}
        - {name: pattern, in: query, schema: {type: boolean}, description: "`slug` is a pattern."}
        - {name: domain, in: query, schema: {type: string}, description: "The link's domain or, without `slug`, the only domain to list."}
        - {name: author, in: query, schema: {type: string}, description: The name of a token.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
        - {name: cursor, in: query, schema: {type: string}, description: The `next` of the page before.}
      responses:
        "200":
          description: A page. The last has no `next`.
          content:
            application/json:
              schema:
                type: object
                required: [revisions]
                properties:
                  revisions: {type: array, items: {$ref: "#/components/schemas/Revision"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Refused"}
  /v1/revisions/{revision}/revert:
    post:
      summary: Undo a revision, owners included, as a new revision
      parameters:
        - {name: revision, in: path, required: true, schema: {type: integer}}
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
        - $ref: "#/components/parameters/MaxDeletes"
        - {name: specs, in: query, schema: {type: boolean}, description: Give each version in the answer its `link`.}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/backup:
    get:
      summary: Stream every link as of one revision, with its owner
      parameters:
        - {name: domain, in: query, schema: {type: string}, description: Only this domain's; empty for those without one.}
      responses:
        "200":
          description: >-
            One object a line. The first is `turnout_backup` (`format`, `revision`, `time` and perhaps `domains`),
            and the last is `end` (`links`, `marks`, `states` and `erasures`, their numbers). Each of the others has `domain`, and
            then `slug`, `owner`, `edited_by`, `created` and `link`; or `slug` and `mark`; or `slug` and `state`; or `erased`.
          content:
            application/x-ndjson: {schema: {type: string}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/restore:
    post:
      summary: Make the links exactly those of a backup, as one revision
      parameters:
        - $ref: "#/components/parameters/Message"
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Clicks"
        - $ref: "#/components/parameters/MaxDeletes"
        - {name: specs, in: query, schema: {type: boolean}, description: Give each version in the answer its `link`.}
      requestBody:
        required: true
        description: What /v1/backup gave, up to 2 GiB.
        content:
          application/x-ndjson: {schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Slug:
      name: slug
      in: path
      required: true
      description: Percent-encoded, `/` included. `%2F` is the root link, and `*` the not_found link.
      schema: {type: string}
    Domain:
      name: domain
      in: query
      description: Without it, the token's domain if it has just one, else the link that answers on any host.
      schema: {type: string}
    Pattern:
      name: pattern
      in: query
      description: Whether the slug is a pattern. Needed only if a link has the same text as its slug, or the pattern has no capture.
      schema: {type: boolean}
    Message:
      name: message
      in: query
      description: Stored with the revision; up to 4,096 bytes.
      schema: {type: string}
    Force:
      name: force
      in: query
      description: Store even what a live POP does not understand, and revert even a link that has changed since.
      schema: {type: boolean}
    MaxDeletes:
      name: max_deletes
      in: query
      description: Allow this many links to be deleted, and no more. Without it, a mass delete is refused.
      schema: {type: integer, minimum: 0}
    DryRun:
      name: dry_run
      in: query
      description: Check and test everything, then roll back. The answer is a 200 with `effect`.
      schema: {type: boolean}
    Clicks:
      name: clicks
      in: query
      description: Have a dry run's `effect` judge the last 10,000 clicks by people on each of up to 10 changed links.
      schema: {type: boolean}
  requestBodies:
    Link:
      required: true
      description: Up to 8 MiB.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Link"}}
  responses:
    Link:
      description: The stored link.
      headers:
        ETag: {schema: {type: string}, description: It changes with the link's content.}
      content:
        application/json: {schema: {$ref: "#/components/schemas/Link"}}
    Created:
      description: The stored link or, for a list, the links in its order.
      content:
        application/json:
          schema:
            oneOf:
              - $ref: "#/components/schemas/Link"
              - type: object
                required: [links]
                properties:
                  links: {type: array, items: {$ref: "#/components/schemas/Link"}}
                  warnings: {type: array, items: {$ref: "#/components/schemas/Problem"}}
                  effect: {$ref: "#/components/schemas/Effect"}
    Written:
      description: The write's revision.
      content:
        application/json:
          schema:
            type: object
            required: [revision]
            properties:
              revision: {type: integer, description: "The newest, which is an old one if nothing was stored."}
              time: {type: string, format: date-time, description: When the request arrived.}
              added: {type: integer}
              changed: {type: integer}
              deleted: {type: integer}
              changes: {type: array, items: {$ref: "#/components/schemas/Change"}, description: Of a revert or a restore.}
              effect: {$ref: "#/components/schemas/Effect"}
              warnings: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    Status:
      description: "`propagated` is true once every process heard from in the last 10 seconds has applied `revision`."
      content:
        application/json:
          schema:
            type: object
            required: [revision, propagated, pops]
            properties:
              revision: {type: integer}
              propagated: {type: boolean}
              pops:
                type: array
                items:
                  type: object
                  required: [pop, process, state, revision, last_heard]
                  properties:
                    pop: {type: string}
                    process: {type: string}
                    state: {type: string, enum: [current, behind, unreachable]}
                    revision: {type: integer}
                    last_heard: {type: string, format: date-time}
                    awaited: {type: boolean, description: It keeps `propagated` false.}
    Refused:
      description: >-
        400 unreadable, 401 no valid token, 403 beyond the token's access, domains or owner, 404 no such link or revision,
        409 a clash, a link that has changed or is marked, a mass delete, a POP that would not understand or no click store,
        410 a revision that is no longer kept or an answer that was erased,
        412 a precondition, 413 too large, 422 an invalid link or a failed test, 429 too many purges,
        503 the database is down or busy.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
  schemas:
    Effect:
      type: object
      readOnly: true
      description: Who a dry run would send somewhere else, as `turnout diff --json` prints it.
      required: [equal, differences, unproven]
      properties:
        equal: {type: boolean}
        differences: {type: array, items: {type: object}}
        unproven: {type: array, items: {type: object}}
        clicks: {type: object}
    Problem:
      type: object
      required: [link, field, message]
      properties:
        index: {type: integer, description: "The link's place in a list that was sent, from 0."}
        link: {type: object, properties: {domain: {type: string}, slug: {type: string}}}
        field: {type: string, example: "rules[0].when.country[0]"}
        message: {type: string}
    Revision:
      type: object
      required: [revision, time, author, message, kind, added, changed, deleted]
      properties:
        revision: {type: integer}
        time: {type: string, format: date-time}
        author: {type: string, description: The name of the token.}
        message: {type: string}
        kind: {type: string, enum: [apply, edit, revert, restore, purge, warm, block, unblock, erase]}
        reverts: {type: integer, description: The revision that a revert undid.}
        added: {type: integer}
        changed: {type: integer}
        deleted: {type: integer}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}, description: "The first five, or that of the link asked for."}
    Change:
      type: object
      description: An added link has no `before`, and a deleted one no `after`.
      required: [slug]
      properties:
        domain: {type: string}
        slug: {type: string}
        before: {$ref: "#/components/schemas/Version"}
        after: {$ref: "#/components/schemas/Version"}
    Version:
      type: object
      required: [owner, digest]
      properties:
        owner: {type: string}
        digest: {type: string}
        edited_by: {type: string}
        link: {type: object}
    Link:
      type: object
      description: A link with the link file's keys; `turnout schema` describes them in full. It stands alone, so it has its own lists and time zone.
      additionalProperties: false
      properties:
        slug: {type: string}
        domain: {type: string}
        owner: {type: string, readOnly: true}
        revision: {type: integer, readOnly: true}
        updated_at: {type: string, format: date-time, readOnly: true}
        created: {type: string, format: date-time, readOnly: true}
        blocked: {type: boolean, readOnly: true}
        visits_left: {type: integer, readOnly: true, description: If the link has `max_visits`.}
        clicks: {type: integer, readOnly: true, description: "In the answer to a read, if there is a click store. Bots do not count."}
        effect: {$ref: "#/components/schemas/Effect"}
        url: {type: string, readOnly: true, description: "In the answer to a write, if the link has a domain."}
        warnings: {type: array, readOnly: true, items: {$ref: "#/components/schemas/Problem"}, description: In the answer to a write.}
        title: {type: string}
        to: {type: string}
        split: {type: array, items: {type: object}}
        status: {type: integer, enum: [200, 301, 302, 303, 307, 308, 403, 404, 410, 451]}
        aliases: {type: array, items: {type: string}}
        tags: {type: array, items: {type: string}}
        disabled: {type: boolean}
        forward_query: {oneOf: [{type: boolean}, {type: array, items: {type: string}}]}
        forward_path: {type: boolean}
        pattern: {type: boolean, description: The slug is a pattern. Answers give it with a leading slash.}
        priority: {type: integer}
        open: {type: string}
        body: {type: string}
        content_type: {type: string}
        card: {type: object, properties: {title: {type: string}, description: {type: string}, image: {type: string}}}
        app: {type: object, properties: {store_id: {type: string}, package: {type: string}}}
        timezone: {type: string}
        starts: {type: string, description: "An age such as 2h is stored as the instant that it means."}
        pending_to: {type: string}
        expires: {type: string, description: "An age such as 7d is stored as the instant that it means."}
        max_visits: {type: integer, minimum: 1}
        expired_to: {type: string}
        languages: {type: array, items: {type: string}}
        values: {type: object, additionalProperties: {type: string}}
        lists: {type: object, additionalProperties: {type: array, items: {type: string}}}
        prewarm: {type: boolean}
        password_hash: {type: string}
        rules: {type: array, items: {type: object}}
        tests: {type: array, items: {type: object}}
