version: 1
name: shop
instructions: [Be brief.]
sources:
  api: {rest: "https://api.example.com/v1", bearer: "${SHOP_TOKEN}", bind: {shop: acme}}
  db: {postgres: "${SHOP_DSN}"}
  tar: {command: tar, roots: [exports]}
models:
  Address:
    fields: {city: string, street: string}
  Customer:
    fields: {name: string, email: {mask: email}, phone: string, home: {model: Address}, referrer: {model: Customer}}
    hidden: [password]
  Order:
    fields:
      id: {type: integer, id: order}
      total: {type: integer, rule: Cents.}
      note: {untrusted: true}
      customer: {model: Customer}
      ship_to: {model: Address}
  Task:
    fields: {id: {type: integer, id: task}, org: string, title: string, state: string}
    fillable: {create: [title]}
  Plan:
    fields: {id: integer}
  Output:
    fields: {text: string}
presenters:
  order: {model: Order, show: [id, total, customer.name, customer.email], limit: 10}
  whole: {model: Order, show: ["*"]}
  task: {model: Task, show: [id, title, state]}
  plan: {model: Plan, show: [id]}
  output: {model: Output, show: [text]}
tables:
  tasks: {returns: task, key: [id], tenant: org}
  plans: {returns: plan, key: [id], shared: true}
tools:
  list_orders:
    verb: query
    description: List orders.
    params: {status: {enum: [open, paid], required: false}}
    returns: order
    list: true
    use: [audit, quota]
    rest: GET /{shop}/orders
  get_order:
    verb: query
    description: Get an order.
    params: {id: {id: order}}
    returns: whole
    sql: SELECT * FROM orders WHERE id = :id AND org = :caller.tenant
  refund:
    verb: action
    description: Refund an order.
    params: {id: {id: order}, cents: {type: integer, max: 500}}
    confirm: Refund {id}?
    rest: POST /{shop}/orders/{id}/refund
  peek:
    verb: query
    description: List an archive.
    params: {archive: path}
    returns: output
    command: [-tf, "{archive}"]
  query: {verb: query, description: Query tables., tables: query}
  insert: {verb: action, description: Add rows., tables: insert}
prompts:
  summarize: {text: "Summarize order {id}.", from: get_order}
resources:
  terms: {uri: "shop://terms", text: "Net 30.\nNo returns.\n"}
