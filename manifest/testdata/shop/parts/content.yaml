prompts:
  review:
    text: Review the stock for {season}.
    params: {season: {enum: [summer, winter]}}
    from: shop_list
    with: {ids: [2]}

resources:
  terms: {uri: "shop://terms", file: terms.md}
  hours: {uri: "shop://hours", text: Nine to five.}
