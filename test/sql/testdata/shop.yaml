models:
  Country: {fields: {code: string, name: string}}
  Tag: {fields: {id: integer, name: string}, fillable: {create: [id, name]}}
  Audit: {fields: {id: integer, entry: string}}
  Customer:
    fields:
      id: integer
      tenant: string
      name: string
      email: {nullable: true}
      phone: {nullable: true}
      password_hash: string
      country_code: {nullable: true}
      referrer_id: {type: integer, nullable: true}
    hidden: password_hash
    masked: {email: email, phone: full}
    lookup: email
    fillable: {create: [name, email, country_code, referrer_id], update: [name, email, country_code, referrer_id]}
  Product: {fields: {id: integer, tenant: string, name: string}}
  Order:
    fields:
      id: integer
      customer_id: integer
      status: {enum: [open, paid], required: false}
      placed: {format: local-date-time, nullable: true}
      shipping: {type: number, format: decimal, required: false, rule: In euros.}
      gift: {type: boolean, required: false}
      note: {nullable: true}
    fillable: {create: [customer_id, status, placed, shipping, gift, note], update: [customer_id, status, shipping, note]}
  Line:
    fields:
      order_id: integer
      place: integer
      product_id: {type: integer, nullable: true}
      quantity: integer
      price: {type: number, format: decimal}
    fillable: {create: [order_id, place, product_id, quantity, price], update: [quantity]}
  Payment: {fields: {id: integer, order_id: integer, amount: {type: number, format: decimal}}}

presenters:
  country: {model: Country, show: "*"}
  tag: {model: Tag, show: "*"}
  audit: {model: Audit, show: "*"}
  customer: {model: Customer, show: "*"}
  product: {model: Product, show: "*"}
  order: {model: Order, show: "*"}
  line: {model: Line, show: "*"}
  payment: {model: Payment, show: "*"}

tables:
  country:
    returns: country
    key: code
    shared: true
    relations:
      customers: {table: customer, by: {code: country_code}, many: true}
  tag:
    returns: tag
    key: id
    shared: true
    relations:
      products: {table: product, by: {id: tag_id}, through: {name: product_tag, by: {product_id: id}}}
  audit: {returns: audit, key: id}
  customer:
    returns: customer
    key: id
    tenant: tenant
    deletable: true
    relations:
      country: {table: country, by: {country_code: code}}
      referrer: {table: customer, by: {referrer_id: id}}
      orders: {table: orders, by: {id: customer_id}, many: true}
  product:
    returns: product
    key: id
    tenant: tenant
    relations:
      lines: {table: line, by: {id: product_id}, many: true}
      tags: {table: tag, by: {id: product_id}, through: {name: product_tag, by: {tag_id: id}}}
  orders:
    returns: order
    key: id
    deletable: true
    relations:
      customer: {table: customer, by: {customer_id: id}}
      lines: {table: line, by: {id: order_id}, many: true, cascades: true}
      payments: {table: payment, by: {id: order_id}, many: true}
  line:
    returns: line
    key: [order_id, place]
    tenant: order
    deletable: true
    relations:
      order: {table: orders, by: {order_id: id}}
      product: {table: product, by: {product_id: id}}
  payment:
    returns: payment
    key: id
    relations:
      order: {table: orders, by: {order_id: id}}
