# yaml-language-server: $schema=../../manifest/lotse.schema.json
version: 1
name: billing
release: 1.0.0

sources:
  db:
    sqlite: ${BILLING_DB:-${LOTSE_CACHE_DIR}/billing.db}
    seed: seed.sql # runs once, if the file is missing

ids:
  invoice: {forms: ["#{n}"], means: "INV-{n}"}

# What the data is. A column that is not named here never leaves.
models:
  Invoice:
    fields:
      id: {type: string, id: invoice}
      customer: string
      customer_email: string
      total: {type: integer, rule: Integer cents of a euro.}
      status: {enum: [open, paid, voided]}
      issued_on: {format: date}
      paid_on: {format: date, nullable: true}
      notes: {nullable: true, untrusted: true}
    hidden: [webhook_secret]
    masked: {customer_email: email}
    fillable: {filter: [status]}

# What the agent sees of it.
presenters:
  summary:
    model: Invoice
    show: [id, customer, total, status, issued_on]
    charts:
      - {kind: pie, title: Cents by status, label: status, value: total}
  detail:
    model: Invoice
    show: [id, customer, customer_email, total, status, issued_on, paid_on, notes]
    next:
      - when: {status: open}
        tool: billing_void_invoice
        arguments: {id: "{id}"}
        why: It is open, so it can still be voided.

# What the agent can do.
routers:
  billing:
    tools:
      list_invoices:
        verb: query
        description: List invoices, newest first.
        profile: filter
        returns: summary
        list: true
        sql:
          run: SELECT * FROM invoices WHERE :status IS NULL OR status = :status
          key: [number desc]
          total: true

      get_invoice:
        verb: query
        description: Get one invoice, with its notes.
        params: {id: {id: invoice}}
        returns: detail
        sql: SELECT * FROM invoices WHERE id = :id

      void_invoice:
        verb: mutation
        description: Void an open invoice. This cannot be undone.
        params: {id: {id: invoice}}
        returns: detail
        invalidates: [billing_*]
        sql:
          refuse:
            - code: AlreadyPaid
              when: SELECT paid_on FROM invoices WHERE id = :id AND status = 'paid'
              message: Invoice {id} was paid on {paid_on}, so it cannot be voided.
              recovery: Tell the user that it needs a refund instead.
          run: UPDATE invoices SET status = 'voided' WHERE id = :id RETURNING *

prompts:
  payment_reminder:
    description: Draft a reminder for an open invoice.
    text: Draft a short, friendly payment reminder for invoice {id}.
    from: billing_get_invoice

resources:
  invoice:
    uri: billing://invoices/{id}
    description: One invoice.
    from: billing_get_invoice
