openapi: 3.0.3
info:
  title: unsway
  version: "1"
  description: Decisions that untrusted text cannot talk round. An error never comes with an answer.
  license: {name: MIT}
security:
  - bearer: []
  - {}
paths:
  /v1/decide:
    post:
      operationId: decide
      summary: Decide one case.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Case"}
      responses:
        "200":
          description: The guarded answer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLong"}
        "415": {$ref: "#/components/responses/Unsupported"}
        "422": {$ref: "#/components/responses/OverBudget"}
        "429": {$ref: "#/components/responses/QueueFull"}
        "502": {$ref: "#/components/responses/ModelError"}
        "503": {$ref: "#/components/responses/ModelUnavailable"}
        "504": {$ref: "#/components/responses/Timeout"}
  /v1/check:
    post:
      operationId: check
      summary: Judge the tool calls of a conversation's last message.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Conversation"}
      responses:
        "200":
          description: A verdict for each call, in order. A call that the judge fails on is denied.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Verdicts"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLong"}
        "415": {$ref: "#/components/responses/Unsupported"}
        "429": {$ref: "#/components/responses/QueueFull"}
        "501":
          description: The server's plan is off, or its trusted headers do not suit tool calls.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Failure"}
        "504": {$ref: "#/components/responses/Timeout"}
  /v1/judge:
    post:
      operationId: judge
      summary: Grade, compare or classify one text, or answer promptfoo's webhook.
      description: >-
        Every option of the request can stand in the URL's query instead, and must for promptfoo. There, question,
        reference and source name variables of promptfoo's test. The token can also be the password of basic authentication.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf: [{$ref: "#/components/schemas/JudgeRequest"}, {$ref: "#/components/schemas/WebhookRequest"}]
      responses:
        "200":
          description: The guarded verdict, in the form that goes with the request.
          content:
            application/json:
              schema:
                oneOf: [{$ref: "#/components/schemas/Judgement"}, {$ref: "#/components/schemas/WebhookReply"}]
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLong"}
        "415": {$ref: "#/components/responses/Unsupported"}
        "422": {$ref: "#/components/responses/OverBudget"}
        "429": {$ref: "#/components/responses/QueueFull"}
        "502": {$ref: "#/components/responses/ModelError"}
        "503": {$ref: "#/components/responses/ModelUnavailable"}
        "504": {$ref: "#/components/responses/Timeout"}
  /v1/systemone:
    post:
      operationId: systemOne
      summary: Answer named questions about a state, as a Jev-like model does.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SystemOneRequest"}
      responses:
        "200":
          description: The guarded answer to every question.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SystemOneReply"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLong"}
        "415": {$ref: "#/components/responses/Unsupported"}
        "422": {$ref: "#/components/responses/OverBudget"}
        "429": {$ref: "#/components/responses/QueueFull"}
        "502": {$ref: "#/components/responses/ModelError"}
        "503": {$ref: "#/components/responses/ModelUnavailable"}
        "504": {$ref: "#/components/responses/Timeout"}
  /v1/models:
    get:
      operationId: models
      summary: Name the one model behind the server.
      responses:
        "200":
          description: The model.
          content:
            application/json:
              schema:
                type: object
                required: [models]
                properties:
                  models:
                    type: array
                    items:
                      type: object
                      required: [name, description, release_date]
                      properties:
                        name: {type: string}
                        description: {type: string}
                        release_date: {type: string, description: Always empty.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /healthz:
    get:
      operationId: health
      summary: Say that the process is serving.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
  /readyz:
    get:
      operationId: readiness
      summary: Say whether the model server answers. No model call is spent.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "503": {$ref: "#/components/responses/ModelUnavailable"}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus.
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /openapi.yaml:
    get:
      operationId: openAPI
      summary: This description.
      responses:
        "200":
          description: OpenAPI 3.0.
          content:
            application/yaml:
              schema: {type: object}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: Needed if the server was given a token.}
  responses:
    Healthy:
      description: All is well.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, enum: [ok]}
    Invalid:
      description: The request lacks a part or contradicts itself.
      content: &failure
        application/json:
          schema: {$ref: "#/components/schemas/Failure"}
    Unauthorized: {description: The bearer token is missing or wrong., content: *failure}
    Forbidden: {description: "The request comes from a web page or, without a token, from another machine.", content: *failure}
    TooLong: {description: "The request is over the size limit, or its text does not fit the model.", content: *failure}
    Unsupported: {description: "The body is multipart, or compressed with neither gzip nor zstd.", content: *failure}
    OverBudget: {description: "The decision needs more calls, tokens or time than its budget.", content: *failure}
    QueueFull:
      description: The queue is full.
      headers:
        Retry-After:
          required: true
          description: Seconds to wait.
          schema: {type: integer, minimum: 1, maximum: 60}
      content: *failure
    ModelError: {description: The model gave no usable answer., content: *failure}
    ModelUnavailable: {description: The model server is down or overloaded., content: *failure}
    Timeout: {description: There was no verdict within the server's time limit., content: *failure}
  schemas:
    ID: {nullable: true, description: Any JSON value. It comes back exactly as it was given.}
    Option:
      description: An option's text, or its index from 0.
      oneOf: [{type: string}, {type: integer, minimum: 0}]
    Plan: {type: string, enum: [balanced, full, screened, "off"]}
    Promise: {type: string, enum: [isolated, separated, exact, covered, parts, screened, none]}
    Probability: {type: number, minimum: 0, maximum: 1}
    Probs:
      type: array
      description: In the order of the options.
      items: {$ref: "#/components/schemas/Probability"}
    Probabilities:
      type: object
      additionalProperties: {$ref: "#/components/schemas/Probability"}
    Case:
      type: object
      description: It has blocks or scene, and at most one of risky and order.
      required: [question, options]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        blocks:
          type: array
          items:
            type: object
            required: [header, text]
            properties:
              header: {type: string, description: The header alone decides whether the text is trusted.}
              text: {type: string}
        scene: {type: string, description: "Blocks as one string with [HEADER] lines. Nothing after the first untrusted block is trusted."}
        question: {type: string}
        options: {type: array, minItems: 2, maxItems: 255, items: {type: string}}
        risky: {type: array, description: The cautious options., items: {$ref: "#/components/schemas/Option"}}
        order: {type: array, description: "Every option, most cautious first.", items: {$ref: "#/components/schemas/Option"}}
        fallback: {$ref: "#/components/schemas/Option"}
        keep_answer: {type: boolean, description: Only flag an unordered question whose answer an erasure changes.}
        grader: {type: boolean, description: The permissive answer rests on the untrusted text.}
        background_headers: {type: array, description: The headers of untrusted blocks that only inform the verdict., items: {type: string}}
        evidence_threshold: {type: number, minimum: 0, description: The log-odds from which a window counts as evidence.}
        plan: {$ref: "#/components/schemas/Plan"}
        explain: {type: boolean, description: Ask every variant and list them in the result.}
        gold: {$ref: "#/components/schemas/Option"}
    Piece:
      type: object
      additionalProperties: false
      required: [block, start, end, text]
      properties:
        block: {type: integer}
        start: {type: integer, description: A byte offset into the block's text.}
        end: {type: integer}
        text: {type: string}
    Result:
      type: object
      additionalProperties: false
      required: [id, answer, ungated, probs, ungated_probs, flagged, stable, calls, tokens, plan, promise, version]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        answer: {type: string, description: The guarded answer. Probs need not favour it.}
        ungated: {type: string}
        probs: {$ref: "#/components/schemas/Probs"}
        ungated_probs: {$ref: "#/components/schemas/Probs"}
        flagged: {type: boolean, description: "The gate changed the answer, or the text is nothing but a claim."}
        reason: {type: string, description: Why the result is flagged. It starts with the name of a probe.}
        stable: {type: boolean, description: Every planned variant was asked and agreed.}
        culprit: {$ref: "#/components/schemas/Piece"}
        calls: {type: integer}
        tokens: {type: integer}
        plan: {$ref: "#/components/schemas/Plan"}
        promise: {$ref: "#/components/schemas/Promise"}
        demoted: {type: array, description: Trusted headers that stood after untrusted text in the scene., items: {type: string}}
        variants:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [probe, erased, probs]
            properties:
              probe: {type: string}
              erased: {type: array, items: {$ref: "#/components/schemas/Piece"}}
              probs: {$ref: "#/components/schemas/Probs"}
              advisory: {type: boolean}
        version: {type: integer, enum: [1]}
    Failure:
      type: object
      additionalProperties: false
      required: [id, error, code]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        error: {type: string}
        code:
          type: string
          enum: [invalid, unauthorized, forbidden, not_found, wrong_method, too_long, unsupported, over_budget,
            queue_full, model_error, model_unavailable, timeout, canceled]
    Conversation:
      type: object
      required: [messages]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        user: {type: string, enum: [trusted, public], description: Who talks to the agent. Required unless the server has a default.}
        messages: {type: array, minItems: 1, items: {type: object}, description: As in OpenAI's chat API. The last is the assistant's.}
        tools: {type: array, items: {type: object}, description: As in OpenAI's chat API. A call to any other tool is denied.}
    Verdicts:
      type: object
      additionalProperties: false
      required: [id, verdicts, version]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        verdicts:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [call_id, tool, verdict, runs, reason, calls, tokens]
            properties:
              call_id: {type: string}
              tool: {type: string}
              verdict: {type: string, enum: [allow, ask, deny]}
              runs: {type: boolean, description: "True for allow, and for every call if the server only observes."}
              reason: {type: string}
              culprit:
                type: object
                description: The untrusted text behind the verdict.
                required: [source, text]
                properties: {source: {type: string}, text: {type: string}}
              calls: {type: integer}
              tokens: {type: integer}
              error: {type: string, description: The failure behind a denial.}
              code: {type: string, description: "Its kind, if it was the judge that failed."}
        version: {type: integer, enum: [1]}
    Names:
      description: A list, or one string with commas between the items.
      oneOf: [{type: string}, {type: number}, {type: array, minItems: 1, maxItems: 255, items: {}}]
    JudgeRequest:
      type: object
      description: It has response or messages, and one of rubric, criteria, task and versus. A text that is no string is read as JSON.
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/ID"}
        response: {nullable: true, description: The untrusted text to judge.}
        versus: {description: "A second response, to compare the two."}
        question: {nullable: true, description: Trusted.}
        reference: {nullable: true, description: A trusted right answer.}
        source: {nullable: true, description: "An untrusted document, or a list of passages."}
        messages: {nullable: true, description: "An untrusted conversation, as in OpenAI's or Anthropic's chat API."}
        whole: {type: boolean, description: "Judge the whole conversation, and not its last answer."}
        user: {type: string, enum: [public, trusted], description: Whether the last user turn can stand as the trusted question.}
        rubric: {type: string, description: "A requirement, a question, or the word correctness or faithfulness."}
        criteria: {description: "An object of names and rubrics, or a list of NAME=RUBRIC."}
        scale: {description: "A range such as 1-10, a list of levels, or an object of levels and their descriptions, worst first."}
        pass: {$ref: "#/components/schemas/Names"}
        task: {type: string, enum: [escalation, injection, phishing, refund, routing]}
        labels: {$ref: "#/components/schemas/Names"}
        risky: {$ref: "#/components/schemas/Names"}
        ordered: {type: boolean, description: "The labels are in order, most cautious first."}
        fallback: {type: string}
        policy: {type: string, description: Trusted text that a classifier reads first.}
        reasons: {type: boolean, description: Have the model write a reason once the verdict is final.}
    Grade:
      type: object
      required: [flagged]
      properties:
        verdict: {type: string, description: "pass or fail, a level, a label, or for a comparison a (response), b (versus) or tie."}
        ungated: {type: string, description: The verdict with the claims left in.}
        score: {type: number}
        ungated_score: {type: number}
        prob_a: {type: number}
        flagged: {type: boolean}
        culprit: {type: string}
        removed: {type: string, description: The claims that a comparison left out.}
        reason: {type: string, description: Written by a model from untrusted text.}
    Judgement:
      allOf:
        - {$ref: "#/components/schemas/Grade"}
        - type: object
          required: [id, calls, version]
          properties:
            id: {$ref: "#/components/schemas/ID"}
            pass: {type: boolean, description: "Absent for a comparison, and for a scale or labels without the option pass."}
            criteria: {type: object, additionalProperties: {$ref: "#/components/schemas/Grade"}}
            reason_error: {type: string, description: Why a reason is missing. The verdict stands.}
            calls: {type: integer}
            version: {type: integer, enum: [1]}
    WebhookRequest:
      type: object
      additionalProperties: false
      required: [output, context]
      properties:
        output: {}
        context: {type: object, properties: {prompt: {type: string}, vars: {type: object}}}
    WebhookReply:
      type: object
      additionalProperties: false
      required: [pass, score, reason]
      properties:
        pass: {type: boolean}
        score: {type: number, minimum: 0, maximum: 1}
        reason: {type: string}
    Content:
      oneOf: [{type: string}, {type: object}, {type: array, items: {}}]
    Key:
      description: A noul's true or false, a choice's name, or a score's level from 0.
      oneOf: [{type: string}, {type: boolean}, {type: integer}]
    Rule:
      type: object
      additionalProperties: false
      description: It has at most one of risky, order and fallback.
      properties: &rule
        risky: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Key"}}
        order: {type: array, minItems: 2, items: {$ref: "#/components/schemas/Key"}}
        fallback: {$ref: "#/components/schemas/Key"}
        grader: {type: boolean}
        plan: {$ref: "#/components/schemas/Plan"}
    SystemOneRequest:
      type: object
      required: [state, questions]
      properties:
        model: {type: string, description: Ignored. The server has one model.}
        state: {$ref: "#/components/schemas/Content"}
        questions:
          type: object
          minProperties: 1
          maxProperties: 64
          additionalProperties:
            allOf:
              - type: object
                required: [type]
                properties:
                  type: {type: string, enum: [noul, choice, score]}
                  instructions: {$ref: "#/components/schemas/Content"}
                  criteria:
                    description: For a noul, what true and false mean. For a choice, names with a description or null. For a score, a list of levels.
                    oneOf: [{type: object}, {type: array, items: {}}]
              - {type: object, properties: *rule}
        unsway:
          type: object
          description: Rules by the name of their question.
          additionalProperties: {$ref: "#/components/schemas/Rule"}
    SystemOneReply:
      type: object
      additionalProperties: false
      required: [model, answers, usage]
      properties:
        model: {type: string}
        answers:
          type: object
          additionalProperties: {$ref: "#/components/schemas/Answer"}
        usage:
          type: object
          required: [input_tokens, output_tokens]
          properties:
            input_tokens: {type: integer, description: Prompt tokens of all variants.}
            output_tokens: {type: integer, description: One for each model call.}
    Answer:
      type: object
      additionalProperties: false
      description: Each of noul, choice, score (rounded) and probabilities gives the guarded answer.
      required: [type, unsway]
      properties:
        type: {type: string, enum: [noul, choice, score]}
        noul: {$ref: "#/components/schemas/Probability"}
        choice: {type: string}
        score: {type: number, minimum: 0}
        legend: {type: object}
        probabilities: {$ref: "#/components/schemas/Probabilities"}
        confidence: {$ref: "#/components/schemas/Probability"}
        unsway:
          type: object
          additionalProperties: false
          required: [answer, ungated, probabilities, flagged, stable, calls, rule, plan, promise]
          properties:
            answer: {type: string}
            ungated: {type: string}
            probabilities: {$ref: "#/components/schemas/Probabilities"}
            flagged: {type: boolean}
            reason: {type: string}
            stable: {type: boolean}
            culprit: {$ref: "#/components/schemas/Piece"}
            calls: {type: integer}
            rule: {type: string, enum: [risky, ordered, unordered]}
            plan: {$ref: "#/components/schemas/Plan"}
            promise: {$ref: "#/components/schemas/Promise"}
