#include "bench/problem.hpp"

#include <algorithm>
#include <cmath>

namespace spinel::tool {
namespace {

// From src:f32:a:blocked:acdb::f0. Older releases print src_f32, and may lack the field of strides.
Tensor tensor_from(const std::string &word) {
    std::vector<std::string> fields = split(word, ':');
    for (const auto &[type, value] : types.values) {
        if (!fields[0].ends_with('_' + type)) continue;
        fields[0].resize(fields[0].size() - type.size() - 1), fields.insert(fields.begin() + 1, type);
        break;
    }
    if (fields.size() < 5) fail("'", word, "' does not describe a tensor");
    Tensor tensor{fields[0], fields[1], fields[2].starts_with('a') || fields[3] == "any", fields[3], fields[4]};
    if (fields.size() > 6 && !fields[5].starts_with('f')) tensor.strides = dims_from(fields[5]);
    if (const size_t at = word.rfind("_mask"); at != std::string::npos) tensor.mask = number<int>(word.substr(at + 5));
    return tensor;
}

// From "axis:1 group:4".
std::map<std::string, std::string> pairs_from(const std::string &field) {
    std::map<std::string, std::string> pairs;
    for (const std::string &word : split(field, ' '))
        if (const size_t colon = std::min(word.find(':'), word.size()); colon > 0)
            pairs[word.substr(0, colon)] = word.substr(std::min(colon + 1, word.size()));
    return pairs;
}

std::map<std::string, double> sizes_from(std::string shape) {
    std::map<std::string, double> sizes;
    std::erase(shape, '_');
    for (size_t at = 0; at < shape.size();) {
        const size_t digits = std::min(shape.find_first_of("-0123456789", at), shape.size()),
                     end = std::min(shape.find_first_not_of("-.0123456789e", digits), shape.size());
        sizes[shape.substr(at, digits - at)] = number<double>(shape.substr(digits, end - digits));
        at = end;
    }
    return sizes;
}

} // namespace

Problem::Problem(const std::string &fields) {
    const std::vector<std::string> each = split(fields, ',');
    kind = each.at(0), pass = each.at(1), shape = each.at(5);
    for (const std::string &word : split(each[2], ' '))
        if (!word.empty()) tensors.push_back(tensor_from(word));
    std::erase_if(tensors, [](const Tensor &tensor) { return tensor.type == "undef"; });
    attributes = pairs_from(each[3]), settings = pairs_from(each[4]);
    if (attributes.contains("attr-post-ops"))
        for (const std::string &word : split(attributes["attr-post-ops"], '+')) // which an exponent has too
            post_ops.empty() || !std::isdigit(word[0]) ? post_ops.push_back(word) : void(post_ops.back() += word);
    if (shape[0] >= 'a') sizes = sizes_from(shape);
}

std::vector<Tensor> Problem::all(const std::string &name) const {
    std::vector<Tensor> found;
    std::ranges::copy_if(tensors, std::back_inserter(found), [&](const Tensor &own) { return own.name == name; });
    return found;
}

std::optional<Tensor> Problem::find(std::initializer_list<std::string> names) const {
    for (const std::string &name : names)
        if (const std::vector<Tensor> found = all(name); !found.empty()) return found[0];
    return {};
}

Tensor Problem::tensor(std::initializer_list<std::string> names) const {
    if (!find(names)) fail("the line has no tensor named ", *names.begin());
    return *find(names);
}

const std::string &Problem::setting(const std::string &name) const {
    if (!settings.contains(name)) fail("the line does not give '", name, "'");
    return settings.at(name);
}

Dims Problem::dims(size_t index) const {
    const std::vector<std::string> each = split(shape, ':');
    if (index >= each.size() || each[index].empty()) fail("'", shape, "' has too few shapes");
    return dims_from(each[index]);
}

Dim Problem::size(const std::string &key) const {
    if (!has(key) || std::abs(sizes.at(key)) > 1e12) fail("'", shape, "' gives no valid ", key);
    return Dim(sizes.at(key));
}

Dims Problem::spatial(char letter) const {
    Dims found;
    for (const char axis : {'d', 'h', 'w'})
        if (has({'i', axis})) found.push_back(size({letter, axis}));
    return found;
}

std::string Problem::label() const {
    std::vector<std::string> words{kind}, own_types, layouts;
    if (backward() || (kind == "model" && pass == "forward_training")) words.push_back(pass);
    if (settings.contains("alg") && !setting("alg").ends_with("_direct"))
        words.push_back(setting("alg").substr(setting("alg").starts_with(kind + '_') ? kind.size() + 1 : 0));
    for (const Tensor &own : tensors) {
        if (own.name.starts_with("bia") || own.name == "ws" || layouts.size() == 3) continue;
        own_types.push_back(own.type), layouts.push_back(own.any ? "any" : own.tag.empty() ? "plain" : own.tag);
    }
    for (auto *list : {&own_types, &layouts})
        if (!list->empty())
            words.push_back(std::ranges::count(*list, list->front()) == std::ssize(*list) ? list->front()
                                                                                          : join(*list, ":"));
    words.push_back(shape);
    for (const std::string &post_op : post_ops) {
        const std::string name = post_op.substr(0, post_op.find(':'));
        words.push_back('+' + name.substr(name.find('_') + 1));
    }
    return join(words, " ");
}

double Problem::tolerance() const {
    double most = attributes.contains("attr-acc-mode")
                          || (attributes.contains("attr-fpmath") && !attributes.at("attr-fpmath").starts_with("strict"))
                      ? 2e-2
                      : 2e-4;
    for (const Tensor &own : tensors) {
        const bool is_result = own.name.starts_with("d") || kind == "model"; // dst, data or diff
        if (own.type.ends_with("f16") || (is_result && own.type != "f32")) most = std::max(most, 2e-2);
        if (is_result && own.type.find("_e") != std::string::npos) most = 0.2;
    }
    return most;
}

} // namespace spinel::tool
