# Prints the methods of Ruby's core classes, in the format of `languages/library.py`: `ruby list_ruby.rb`

[Array, Float, Hash, Integer, Range, String, Symbol].each do |type|
  names = (type.instance_methods + type.methods + type.constants).map { |name| name[/\A[A-Za-z]\w*/] }
  puts ["type", type, *names.compact.uniq.sort].join(" ")
end
