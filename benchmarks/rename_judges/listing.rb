# Prints a file's bytecode, without its positions and its tables of local names.

def nameless(part)
  return part unless part.is_a?(Array)

  if part[0] == "YARVInstructionSequence/SimpleDataFormat"
    label, _path, _real_path, _line, type, locals, *rest = part.drop(5)
    part = [label, type, locals.size, *rest]
  end
  part.map { |each| nameless(each) }
end

p nameless(RubyVM::InstructionSequence.compile(File.read(ARGV[0], encoding: "utf-8")).to_a)
