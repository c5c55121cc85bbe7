# Forms, with the requests that Chromium sends for them. samples.yaml describes the format.

- name: a disabled fieldset is not sent
  page: <form action="/s"><input name="q" value="tea"><fieldset disabled><input name="z" value="1"></fieldset></form>
  rule: {follow: {submit: form}}
  links: ["/s?q=tea"]

- name: a form's accept-charset
  page: <meta charset="utf-8"><form action="/s" accept-charset="gbk"><input name="q" value="中文"></form>
  rule: {follow: {submit: form}}
  links: ["/s?q=%D6%D0%CE%C4"]

- name: a button in a disabled fieldset sends nothing
  page: <form action="/s"><fieldset disabled><button>Next</button></fieldset></form>
  rule: {follow: {submit: button}}
  links: []

- name: the form of a dialog sends nothing
  page: <form method="dialog"><button>Close</button></form>
  rule: {follow: {submit: button}}
  links: []

- name: each row of a table has a form of its own
  page: >
    <table><form action="/a"><tr><td><input name="id" value="1"><button>Go</button></td></tr></form>
    <form action="/b"><tr><td><input name="id" value="2"><button>Go</button></td></tr></form></table>
  rule: {follow: {submit: button}}
  links: ["/a?id=1", "/b?id=2"]
