from search.chinese import chinese_words


def test_loading_the_dictionary_bit_by_bit_cuts_as_jieba_does():
    runs = ["研究生命的起源", "南京市长江大桥", "他说的确实在理", "结婚的和尚未结婚的同学都来学习高等数学"]
    ours = [chinese_words(run) for run in runs]
    import jieba

    whole = jieba.Tokenizer()
    whole.FREQ, whole.total = whole.gen_pfdict(whole.get_dict_file())
    whole.initialized = True
    assert ours == [list(whole.cut(run, HMM=False)) for run in runs]
