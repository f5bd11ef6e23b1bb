// Does with llama.cpp, on its default settings, what the benchmark asks of Weft.
//   llama-peer features
//   llama-peer bench    FILE THREADS CAPACITY                 times prefill and decoding, as standard input asks
//   llama-peer first    FILE THREADS TEXT                     prints the first token's number, and then some logits
//   llama-peer score    FILE THREADS ID...                    prints the perplexity of the tokens
//   llama-peer quantise FILE THREADS OUTPUT FORMAT            gives the layers' matrices that format
#include <llama.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <map>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Arguments = std::vector<std::string>;
using Tokens = std::vector<llama_token>;

class Sequence {
  public:
    Sequence(const std::string &file, int threads, int capacity) {
        model = llama_model_load_from_file(file.c_str(), llama_model_default_params());
        if (model == nullptr) {
            throw std::runtime_error("cannot load " + file);
        }
        llama_context_params settings = llama_context_default_params();
        settings.n_ctx = settings.n_batch = capacity;
        settings.n_threads = settings.n_threads_batch = threads;
        context = llama_init_from_model(model, settings);
        vocabulary = llama_model_get_vocab(model);
    }

    Sequence(const Sequence &) = delete;

    ~Sequence() {
        llama_free(context);
        llama_model_free(model);
    }

    int vocabulary_size() const { return llama_vocab_n_tokens(vocabulary); }

    Tokens tokenize(const std::string &text) const {
        Tokens tokens(text.size() + 2);
        tokens.resize(llama_tokenize(vocabulary, text.data(), text.size(), tokens.data(), tokens.size(), true, false));
        return tokens;
    }

    Tokens arbitrary(int count) const {
        Tokens tokens(count);
        for (int i = 0; i < count; i++) {
            tokens[i] = i * 7919L % vocabulary_size();
        }
        return tokens;
    }

    // Returns the likeliest successor.
    llama_token append(Tokens tokens) {
        require_success(llama_decode(context, llama_batch_get_one(tokens.data(), tokens.size())));
        return std::max_element(logits(), logits() + vocabulary_size()) - logits();
    }

    const float *logits() const { return llama_get_logits_ith(context, -1); }

    double perplexity(Tokens tokens) {
        std::vector<int8_t> wanted(tokens.size(), 1);
        llama_batch batch = llama_batch_get_one(tokens.data(), tokens.size());
        batch.logits = wanted.data();
        require_success(llama_decode(context, batch));
        double surprise = 0;
        for (size_t i = 1; i < tokens.size(); i++) {
            const float *logits = llama_get_logits_ith(context, i - 1);
            double sum = 0;
            for (int j = 0; j < vocabulary_size(); j++) {
                sum += std::exp(double(logits[j]) - logits[tokens[i]]);
            }
            surprise += std::log(sum);
        }
        return std::exp(surprise / (tokens.size() - 1));
    }

    int size() const { return llama_memory_seq_pos_max(llama_get_memory(context), 0) + 1; }

    void truncate(int size) { llama_memory_seq_rm(llama_get_memory(context), 0, size, -1); }

  private:
    static void require_success(int status) {
        if (status != 0) {
            throw std::runtime_error("llama_decode failed with " + std::to_string(status));
        }
    }

    llama_model *model;
    llama_context *context;
    const llama_vocab *vocabulary;
};

// Each request is two numbers: how many tokens are in the cache, and how many to add. With none in the cache they are
// added as a prompt, and otherwise one at a time. The answer is the tokens a second.
void bench(const std::string &file, int threads, int capacity) {
    Sequence sequence(file, threads, capacity);
    sequence.append(sequence.arbitrary(16));
    sequence.append(sequence.arbitrary(1));
    std::cout << "ready" << std::endl;
    for (int cached, fresh; std::cin >> cached >> fresh;) {
        if (sequence.size() < cached) {
            sequence.append(sequence.arbitrary(cached - sequence.size()));
        }
        sequence.truncate(cached);
        auto start = std::chrono::steady_clock::now();
        llama_token token = cached == 0 ? sequence.append(sequence.arbitrary(fresh)) : 0;
        while (sequence.size() < cached + fresh) {
            token = sequence.append({token});
        }
        std::cout << fresh / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << std::endl;
    }
}

void quantise(const std::string &file, int threads, const std::string &output, const std::string &format) {
    const std::map<std::string, llama_ftype> formats = {
        {"Q8_0", LLAMA_FTYPE_MOSTLY_Q8_0},   {"Q4_0", LLAMA_FTYPE_MOSTLY_Q4_0},   {"Q4_1", LLAMA_FTYPE_MOSTLY_Q4_1},
        {"Q5_0", LLAMA_FTYPE_MOSTLY_Q5_0},   {"Q5_1", LLAMA_FTYPE_MOSTLY_Q5_1},   {"Q4_K", LLAMA_FTYPE_MOSTLY_Q4_K_S},
        {"Q5_K", LLAMA_FTYPE_MOSTLY_Q5_K_S}, {"Q6_K", LLAMA_FTYPE_MOSTLY_Q6_K}};
    llama_model_quantize_params settings = llama_model_quantize_default_params();
    settings.ftype = formats.at(format);
    settings.nthread = threads;
    settings.pure = true;
    // GPT-2's last activations have outliers. For a quantised table llama.cpp rounds them to 8 bits, which by itself
    // adds 3% (Q8_0) to 50% (Q6_K) to its perplexity, and would hide an error of ours.
    settings.token_embedding_type = settings.output_tensor_type = GGML_TYPE_F16;
    if (llama_model_quantize(file.c_str(), output.c_str(), &settings) != 0) {
        throw std::runtime_error("cannot quantise " + file);
    }
}

// The library lists what it was built with as "CPU : AVX = 1 | AVX2 = 1 | ".
void print_features() {
    std::string features = std::regex_replace(llama_print_system_info(), std::regex("^CPU : | = 1| \\| $"), "");
    std::puts(std::regex_replace(features, std::regex(" \\|"), ",").c_str());
}

void run(const Arguments &arguments) {
    const std::string &command = arguments.at(0);
    if (command == "features") {
        print_features();
        return;
    }
    const std::string &file = arguments.at(1);
    auto number = [&](size_t index) { return std::stoi(arguments.at(index)); };
    if (command == "bench") {
        bench(file, number(2), number(3));
    } else if (command == "first") {
        Sequence sequence(file, number(2), 512);
        std::printf("%d\n", sequence.append(sequence.tokenize(arguments.at(3))));
        std::fflush(stdout);
        for (int i = 0; i < 256; i++) {
            std::printf("%f\n", sequence.logits()[i]);
        }
    } else if (command == "score") {
        Tokens tokens;
        for (size_t i = 3; i < arguments.size(); i++) {
            tokens.push_back(number(i));
        }
        std::printf("%f\n", Sequence(file, number(2), tokens.size()).perplexity(tokens));
    } else if (command == "quantise") {
        quantise(file, number(2), arguments.at(3), arguments.at(4));
    } else {
        throw std::runtime_error("unknown command " + command);
    }
}

} // namespace

int main(int count, char **arguments) {
    llama_log_set(
        [](ggml_log_level level, const char *text, void *) {
            if (level == GGML_LOG_LEVEL_ERROR) {
                std::fputs(text, stderr);
            }
        },
        nullptr);
    llama_backend_init();
    run(Arguments(arguments + 1, arguments + count));
}
