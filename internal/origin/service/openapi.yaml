openapi: 3.0.3
info:
  title: Turnout origin
  version: "1"
  description: >-
    Stores links for a fleet of POPs. Every write is checked by the compiler that
    `turnout check` uses, and runs the link's own tests; a refusal stores nothing.
    The read token may use GET and /v1/plan.
  license: {name: Apache-2.0}
security:
  - token: []
paths:
  /v1/links:
    get:
      summary: List links, in order of domain and slug
      parameters:
        - {name: domain, in: query, schema: {type: string}, description: Only this domain's; empty for those without one.}
        - {name: owner, in: query, schema: {type: string}}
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
      summary: Make a link; without a `slug`, one is made up
      parameters:
        - $ref: "#/components/parameters/Domain"
      requestBody: {$ref: "#/components/requestBodies/Link"}
      responses:
        "201": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}:
    parameters:
      - $ref: "#/components/parameters/Slug"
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
      requestBody: {$ref: "#/components/requestBodies/Link"}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        "201": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Refused"}
    patch:
      summary: Change a link with a JSON merge patch (RFC 7396)
      requestBody:
        required: true
        content:
          application/merge-patch+json: {schema: {type: object}}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      summary: Delete a link
      responses:
        "204": {description: Deleted. The Turnout-Revision header has the revision.}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/purge:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Domain"
    post:
      summary: Outdate a link in both cache tiers; 5 a second at each origin, in bursts of 20
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/warm:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Domain"
    post:
      summary: Load a link on every POP
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/links/{slug}/cache-status:
    parameters:
      - $ref: "#/components/parameters/Slug"
      - $ref: "#/components/parameters/Domain"
    get:
      summary: Which POPs have applied the link's last change, or its deletion
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/status:
    get:
      summary: Which POPs have applied a revision
      parameters:
        - {name: revision, in: query, schema: {type: integer}, description: The newest by default.}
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
                links:
                  type: array
                  items:
                    type: object
                    required: [slug, digest]
                    properties:
                      domain: {type: string}
                      slug: {type: string}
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
                  revision: {type: integer}
                  steps:
                    type: array
                    items:
                      type: object
                      required: [slug, action]
                      properties:
                        domain: {type: string}
                        slug: {type: string}
                        action: {type: string, enum: [create, update, adopt, clash, prune]}
                        owner: {type: string}
                        digest: {type: string}
                        link: {type: object}
        default: {$ref: "#/components/responses/Refused"}
  /v1/apply:
    post:
      summary: Store and delete many links as one revision, or not at all
      parameters:
        - {name: owner, in: query, required: true, schema: {type: string}}
        - {name: adopt, in: query, schema: {type: boolean}, description: Allow replacing other owners' links.}
        - {name: dry_run, in: query, schema: {type: boolean}, description: "Check and test everything, then roll back."}
      requestBody:
        required: true
        description: >-
          One object a line, up to 2 GiB in all: `domain`, `slug`, `replaces` (the stored
          link's digest; absent if there must be none) and `link` (absent to delete).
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
      description: Without it, the link that answers on any host.
      schema: {type: string}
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
    Written:
      description: The write's revision.
      content:
        application/json:
          schema: {type: object, required: [revision], properties: {revision: {type: integer}}}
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
    Refused:
      description: >-
        400 unreadable, 401 no valid token, 403 the read token, 404 no such link, 409 a clash,
        412 a precondition, 413 too large, 422 an invalid link or a failed test, 429 too many purges,
        503 the database is down.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              problems:
                type: array
                items:
                  type: object
                  required: [link, field, message]
                  properties:
                    link: {type: object, properties: {domain: {type: string}, slug: {type: string}}}
                    field: {type: string, example: "rules[0].when.country[0]"}
                    message: {type: string}
  schemas:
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
        title: {type: string}
        to: {type: string}
        split: {type: array, items: {type: object}}
        status: {type: integer, enum: [301, 302, 303, 307, 308]}
        aliases: {type: array, items: {type: string}}
        tags: {type: array, items: {type: string}}
        disabled: {type: boolean}
        forward_query: {oneOf: [{type: boolean}, {type: array, items: {type: string}}]}
        forward_path: {type: boolean}
        timezone: {type: string}
        starts: {type: string}
        pending_to: {type: string}
        expires: {type: string}
        expired_to: {type: string}
        languages: {type: array, items: {type: string}}
        values: {type: object, additionalProperties: {type: string}}
        lists: {type: object, additionalProperties: {type: array, items: {type: string}}}
        prewarm: {type: boolean}
        password_hash: {type: string}
        rules: {type: array, items: {type: object}}
        tests: {type: array, items: {type: object}}
